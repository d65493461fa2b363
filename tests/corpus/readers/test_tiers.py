"""TextGrid and ELAN."""

import pytest
from transcripts import eaf, notes, read, rows, textgrid

from infotalk.errors import InputError, OptionError

A = [(0, 1, "été"), (1, 2, ""), (2, 3, 'see item [2] "here"\nxmin = 4')]
B = [(0.5, 1.5, "oui oui"), (1.5, 9, "#")]
WORDS = [(0, 0.4, "go"), (0.4, 0.5, "sp"), (0.5, 1, "left"), (1, 2, ""), (2, 3, "now")]


@pytest.mark.parametrize("short", [False, True])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "latin-1"])
def test_a_textgrid_reads_alike_in_every_form(tmp_path, encoding, short):
    result = read(tmp_path, "t.TextGrid", textgrid(("A", A), ("B", B), short=short).encode(encoding), keep_markup=True)
    expected = [("A", "été", 0), ("B", "oui oui", 0.5), ("A", 'see item [2] "here" xmin = 4', 2)]
    assert rows(result, "speaker", "text", "start") == expected


def test_two_tiers_of_one_name_are_two_speakers(tmp_path):
    result = read(tmp_path, "t.TextGrid", textgrid(("S", A[:1]), ("S", B)))
    assert rows(result) == [("S", "été"), ("S (2)", "oui oui")]


def test_speech_comes_from_word_and_utterance_tiers_only(tmp_path):
    tiers = [("A - words", WORDS), ("A - phones", [(0, 0.2, "g")]), ("comments", [(0, 9, "noisy room")]), ("MOT", B)]
    result = read(tmp_path, "t.TextGrid", textgrid(*tiers, ("rating", [(0, 9, "3")])))
    assert rows(result) == [("A", "go left"), ("MOT", "oui oui"), ("A", "now")]
    assert 'tiers used |  | "A - words", "MOT"' in notes(result)
    assert 'tiers ignored |  | "A - phones", "comments", "rating"' in notes(result)


@pytest.mark.parametrize("names", [("A", "A - words"), ("A", "words")])
def test_an_utterance_tier_gives_the_text_and_a_word_tier_the_times(tmp_path, names):
    result = read(tmp_path, "t.TextGrid", textgrid((names[0], [(0, 3, "Go, uh, left now.")]), (names[1], WORDS)))
    assert rows(result) == [("A", "Go, uh, left now.")]
    assert rows(result, "word", "start", table="words") == [("Go,", 0), ("uh,", None), ("left", 0.5), ("now.", 2)]


def test_a_tier_with_anothers_boundaries_is_about_it(tmp_path):
    result = read(tmp_path, "t.TextGrid", textgrid(("A", A), ("anglais", [(0, 1, "summer"), (2, 3, "see it")])))
    assert set(result.utterances["speaker"]) == {"A"}


def test_a_tier_may_say_who_speaks(tmp_path):
    tiers = [("speaker", [(0, 1.5, "A"), (1.5, 3, "B")]), ("text", [(0, 1, "go left"), (2, 3, "all right")])]
    assert rows(read(tmp_path, "t.TextGrid", textgrid(*tiers))) == [("A", "go left"), ("B", "all right")]


def test_tiers_can_be_named(tmp_path):
    content = textgrid(("A", A), ("notes", B))
    assert rows(read(tmp_path, "t.TextGrid", content, tiers="notes")) == [("notes", "oui oui")]
    with pytest.raises(OptionError, match='"C", which no file has'):
        read(tmp_path, "t.TextGrid", content, tiers="A,C")
    with pytest.raises(InputError, match='no speech found in its tiers, "phones"'):
        read(tmp_path, "t.TextGrid", textgrid(("phones", A)))


def test_a_textgrid_cut_short_is_refused(tmp_path):
    with pytest.raises(InputError, match="the TextGrid ends where a number should be"):
        read(tmp_path, "t.TextGrid", textgrid(("A", A)).partition("intervals [3]")[0])


def test_elan_with_unaligned_slots_and_reference_tiers(tmp_path):
    content = eaf(
        [0, None, 1000, 1500, 2000, None, None],
        ('TIER_ID="first" PARTICIPANT="A"', [("a1", 0, 2, "hola amigo"), ("a2", 5, 6, "adiós")]),
        ('TIER_ID="words" PARENT_REF="first"', [("w1", 0, 1, "hola"), ("w2", 1, 2, "amigo")]),
        ('TIER_ID="free text" PARENT_REF="first"', [("r1", "a1", "hello friend")]),
        ('TIER_ID="g" PARENT_REF="words"', [("r2", "w1", "greeting")]),
        ('TIER_ID="B"', [("b1", 3, 4, "sí & no")]),
        ('TIER_ID="B translation"', [("c1", 3, 4, "yes & no")]),
    )
    result = read(tmp_path, "t.eaf", content)
    assert rows(result, "speaker", "text", "start") == [
        ("A", "hola amigo", 0),
        ("B", "sí & no", 1.5),
        ("A", "adiós", None),
    ]
    assert rows(result, "start", "end", table="words")[:2] == [(0, None), (None, 1)]


def test_elan_text_under_a_tier_of_reference_numbers(tmp_path):
    content = eaf(
        [0, 1000],
        ('TIER_ID="ref@A"', [("a1", 0, 1, "story.001")]),
        ('TIER_ID="tx@A" PARENT_REF="ref@A"', [("r1", "a1", "hola amigo")]),
        ('TIER_ID="ft@A" PARENT_REF="ref@A"', [("r2", "a1", "hello friend")]),
    )
    assert rows(read(tmp_path, "t.eaf", content), "speaker", "text", "end") == [("A", "hola amigo", 1)]


def spread(*texts, start=0):
    return [(start + 2 * number, start + 2 * number + 0.9, text) for number, text in enumerate(texts)]


def test_codes_are_no_speaker_but_a_listener_is(tmp_path):
    tiers = [
        ("Head teacher", spread("go left", "then right", "and stop")),
        ("Bo", spread(*["mhm", "yeah"] * 4, start=1)),
        ("kijken", spread(*["away", "partner"] * 4, start=0.5)),
        ("items", spread("u001", "u002", start=0.2)),
    ]
    assert set(read(tmp_path, "t.TextGrid", textgrid(*tiers)).utterances["speaker"]) == {"Head teacher", "Bo"}


@pytest.mark.parametrize("tiers", [(), "Ana,Bo"])
def test_tiers_with_one_participant_are_all_read_unless_one_is_about_another(tmp_path, tiers):
    content = eaf(
        [0, 1000, 2000, 3000, 100, 900],
        ('TIER_ID="Ana" PARTICIPANT="group"', [("a", 0, 1, "go left")]),
        ('TIER_ID="Bo" PARTICIPANT="group"', [("b", 2, 3, "all right")]),
        ('TIER_ID="doing" PARTICIPANT="group"', [("c", 4, 5, "points at the map")]),
    )
    assert rows(read(tmp_path, "t.eaf", content, tiers=tiers)) == [("Ana", "go left"), ("Bo", "all right")]


def test_exmaralda_events_are_joined_up_to_a_full_stop(tmp_path):
    times = "".join(f'<tli id="T{number}" time="{number}"/>' for number in range(4))
    texts = ["Go le", "ft. ", "Now. "]
    events = "".join(f'<event start="T{n}" end="T{n + 1}">{text}</event>' for n, text in enumerate(texts))
    tiers = f'<tier speaker="S" category="v" type="t">{events}</tier><tier speaker="S" type="d">{events}</tier>'
    speaker = '<speaker id="S"><abbreviation>A</abbreviation></speaker>'
    content = f"<basic-transcription>{speaker}{times}{tiers}</basic-transcription>"
    assert rows(read(tmp_path, "t.exb", content), "speaker", "text", "end") == [("A", "Go left.", 2), ("A", "Now.", 3)]

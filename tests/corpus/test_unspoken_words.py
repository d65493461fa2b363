"""Names, directions and page numbers that stand among the words are no speech. All is invented."""

import pandas as pd
import pytest
from transcripts import advice, as_advised, read, rows, vtt, write

import infotalk
from infotalk.errors import InputError

SAID = [("Ivo", "Shall we plant?"), ("Mara", "Yes, please."), ("Ivo", "By the fence."), ("Mara", "Good idea.")] * 2
LINES = [f"{who}: {text}" for who, text in SAID]
INTRODUCED = [LINES[0].replace("Ivo", "Ivo (Seller)"), LINES[1].replace("Mara", "Mara (Client)"), *LINES[2:]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.vtt", vtt(*INTRODUCED)),
        ("t.txt", "".join(f"[00:00:{5 * n:02}] {line}\n" for n, line in enumerate(INTRODUCED))),
    ],
)
def test_a_role_after_a_name_makes_no_new_speaker(tmp_path, name, content):
    assert rows(read(tmp_path, name, content)) == SAID


def test_a_terminals_colours_are_no_part_of_a_caption(tmp_path):
    assert rows(read(tmp_path, "t.vtt", vtt(f"\x1b[32m{LINES[0]}\x1b[0m", *LINES[1:]))) == SAID


def test_a_text_column_may_repeat_the_speakers_name():
    assert rows(infotalk.read(pd.DataFrame({"speaker": [who for who, _ in SAID], "text": LINES}))) == SAID


@pytest.mark.parametrize(
    ("texts", "spoken"),
    [
        (["[to Mara] Dig. [a little cross]", "[she drops the spade] No."], ["Dig.", "No."]),
        (["we dug [the whole bed]", "[so you did] yes"], ["we dug the whole bed", "so you did yes"]),
    ],
)
def test_square_brackets_hold_directions_only_in_a_script(texts, spoken):
    table = pd.DataFrame({"speaker": ["Ivo", "Mara"], "text": texts})
    assert list(infotalk.read(table).utterances["text"]) == spoken


def test_a_printed_plays_pages_and_lines_leave_no_trace(tmp_path):
    play = """<TEI><text><body>
        <sp who="#Ivo"><p>Fetch the wheel
            <lb break="no"/>barrow and<pb/><fw type="pageNum">12</fw>the spade.
            <stage>(From the shed: <sp who="#Mara"><p>No!</p></sp>)</stage> Now.</p></sp>
    </body></text></TEI>"""
    assert rows(read(tmp_path, "t.xml", play)) == [
        ("Ivo", "Fetch the wheelbarrow and the spade. Now."),
        ("Mara", "No!"),
    ]


def test_a_captioners_arrows_stand_between_turns(tmp_path):
    path = write(tmp_path, {"t.txt": "".join(f" >> {text}" for _, text in SAID)}) / "t.txt"
    with pytest.raises(InputError, match="If >> stands between turns, and two speakers alternate"):
        infotalk.read(path)
    assert rows(as_advised(path)) == [("AB"[n % 2], text) for n, (_, text) in enumerate(SAID)]


def test_no_advice_makes_one_utterance_of_a_whole_file(tmp_path):
    with pytest.raises(InputError) as error:
        read(tmp_path, "t.txt", " ".join(text for _, text in SAID))
    assert advice(error.value) == []


def test_a_sentence_with_commas_is_not_taken_for_the_header(tmp_path):
    with pytest.raises(InputError, match=r"line 2: 4 cells under a header of 2\. Put text that has ',' in it between"):
        read(tmp_path, "t.csv", "Text,\nWell, yes, we could plant them there.,\nGood.,\nSo, tomorrow.,\n")

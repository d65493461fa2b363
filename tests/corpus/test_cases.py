"""Invented files in the shapes of real exports, which lie with the shared data: each gives its right result."""

import json
import re

import pytest
from transcripts import as_advised, notes, rows

import infotalk
from infotalk.errors import InputError

# Refusals that no option mends, each with the cause that it must name. After any other, the advice is followed.
REFUSED = {"elan_untranscribed.eaf": "no speech found in its tiers"}
OTHER_NAMES = {
    "headerless_words.csv": ["sw0001A-ms98-a-0001"],
    "amberscript.json": ["Ana", "Bo", "Ana", "Bo"],
    "elan_shared_participant.eaf": ["Child", "FA2", "MA1", "MC1"],
}


def words(text):
    return [re.sub(r"^\W+|\W+$", "", word) for word in text.split() if re.search(r"\w", word)]


def fault(path, case):
    """How the result differs from the right one; None if it does not."""
    flags = case["options"]
    options = {flag.removeprefix("--"): value for flag, value in zip(flags[::2], flags[1::2], strict=True)}
    try:
        table = as_advised(path, **options).utterances
    except InputError as error:
        return None if re.search(REFUSED.get(path.name, "^$"), str(error)) else str(error)
    if path.suffix == ".text":  # its silences are rows with no words
        table = table[table["text"] != ""]
    expected = {name: case[name] for name in ("speaker", "start", "end", "topic") if name in case}
    expected |= {"speaker": OTHER_NAMES.get(path.name, case["speaker"]), "text": list(map(words, case["text"]))}
    found = {name: table[name].tolist() for name in expected if name in table} | {
        "text": list(map(words, table["text"]))
    }
    found |= {name: [round(time, 3) for time in found[name]] for name in ("start", "end") if name in found}
    return (
        None if found == expected else {name: found.get(name) for name in expected if found.get(name) != expected[name]}
    )


def test_files_shaped_like_exports(shared):
    folder = shared / "cases/files"
    cases = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    assert {name: found for name, case in cases.items() if (found := fault(folder / name, case))} == {}


def texts(result):
    return list(result.utterances["text"])


def speakers(result):
    return list(result.utterances["speaker"])


def is_six_turns(result):
    table = result.utterances
    is_whole = texts(result)[0].startswith("Shall") and texts(result)[-1].endswith("Friday.") and len(table) == 6
    return is_whole and table["speaker"].nunique() == 2 and not table["text"].str.contains(r"\d").any()


def has_a_late_third(result):
    late = speakers(result)[texts(result).index("Sorry I am late.")]
    return len(set(speakers(result))) == 3 and late not in ("unknown", *speakers(result)[:2])


SIX_TURNS = "zoom-folder meet-docs teams-docx teams-docx-24h f4 whisperx-folder whisper-cpp-srt segments-other-keys"
SIX_TURNS += " word-online word-transcribe teams-docx-old whisper-cpp assemblyai"
BY_SPEC = {
    **dict.fromkeys(SIX_TURNS.split(), is_six_turns),
    **{f"zoom-name-{kind}": has_a_late_third for kind in ("iphone", "vander", "lower", "phone")},
    "zoom-name-main": lambda r: set(speakers(r)) == {"Ines Varga", "Otto Lind [UoL]"},
    "convokit-reply-order": lambda r: list(r.utterances["id"]) == ["L1", "L2", "L3", "L4"],
    "convokit-string-time": lambda r: list(r.utterances["id"]) == ["L1", "L2", "L3", "L4"],
    "convokit-swda-markup": lambda r: texts(r) == ["Uh, we, we planted beans.", "Oh, really? Well, ours died,"],
    "utf8-ca": lambda r: texts(r)[0] == "yeah no okay" and "encoding" not in notes(r),
    "chat-ca": lambda r: texts(r)[:3] == ["we plant beans there.", "yes please.", "so that one is sleepy and funny."],
    "chat-wor": lambda r: rows(r, "start", "end", table="words") == [(0, 0.3), (0.3, 0.7), (2, 2.4), (2.6, 3)],
    "chat-roles": lambda r: list(r.utterances["role"]) == ["Teacher", "Student"] * 2,
    "teams-unpadded-ms": lambda r: rows(r, "speaker", "start", "end")[0] == ("Ines Varga", 2.09, 2.4),
    "vtt-class-repeat": lambda r: texts(r) == ["Okay.", "Okay.", "Beans first."],
    "whisper-highlight": lambda r: texts(r) == ["Shall we plant beans"],
    "whisperx-word-speakers": lambda r: rows(r)[1] == ("SPEAKER_01", "Yes please."),
    "elan-child-participant": lambda r: speakers(r) == ["Ines", "Otto"],
    "elan-same-participant": lambda r: speakers(r) == ["Ines", "Otto", "Ines"],
    "elan-segment-parent": lambda r: texts(r) == ["plant the beans", "yes please", "by the fence"],
    "textgrid-names": lambda r: speakers(r) == ["Head teacher", "Parent", "Head teacher"],
    "textgrid-trigraph": lambda r: texts(r)[0] == "un café très chaud",
    "textgrid-chrono": lambda r: rows(r) == [("A", "plant beans"), ("B", "yes please")],
    "stm-alternation": lambda r: texts(r) == ["we um plant the beans", "ye- yes the fence"],
    "otter-unlabelled": lambda r: speakers(r)[2:5] == ["Ines Varga", "unknown", "Ines Varga"] and len(texts(r)) == 6,
}


@pytest.mark.parametrize("name", BY_SPEC)
def test_files_that_follow_a_specification(shared, name):
    result = infotalk.read(shared / "cases/files-by-spec" / name)
    assert BY_SPEC[name](result), rows(result)

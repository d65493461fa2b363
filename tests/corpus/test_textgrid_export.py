"""Results as TextGrids, opened by Praat itself."""

import pandas as pd
import pytest
from transcripts import notes, rows

import infotalk
from infotalk.errors import OptionError

WORDS = pd.DataFrame(
    [("A", 'say "été"', 0.5, 1), ("A", "now", 1, 2), ("B", "okay", 1.5, 2.5), ("A", "good", 4, 5), ("B", "yes", 6, 7)],
    columns=["speaker", "word", "start", "end"],
)


def tiers_in_praat(path):
    parselmouth = pytest.importorskip("parselmouth")
    grid, call = parselmouth.read(str(path)), parselmouth.praat.call
    tiers = {}
    for tier in range(1, call(grid, "Get number of tiers") + 1):
        intervals = [
            tuple(call(grid, f"Get {what} of interval", tier, number) for what in ("start time", "end time", "label"))
            for number in range(1, call(grid, "Get number of intervals", tier) + 1)
        ]
        tiers[call(grid, "Get tier name", tier)] = [interval for interval in intervals if interval[2]]
    return tiers


def test_scores_are_tiers_and_the_speech_reads_back(tmp_path):
    words = pd.concat([WORDS.assign(dialogue="one"), WORDS[1:].assign(dialogue="two")])
    result = infotalk.score(words, model="ngram", output=tmp_path, export="textgrid", quiet=True, no_figures=True)
    tiers = tiers_in_praat(tmp_path / "textgrids/one.TextGrid")
    assert tiers["A - text"] == [(0.5, 2, 'say "été" now'), (4, 5, "good")]
    assert float(tiers["B - h_alone"][0][2]) == pytest.approx(result.utterances["h_alone"][1], rel=1e-3)
    assert [float(bits) for *_, bits in tiers["A - bits_alone"][:3]] == pytest.approx(
        list(result.words["bits_alone"][:3]), rel=1e-3
    )
    columns = ("dialogue", "speaker", "text", "start", "end")
    assert rows(infotalk.read(tmp_path / "textgrids"), *columns) == rows(result, *columns)


def test_overlap_missing_times_and_awkward_names(tmp_path):
    spoken = [
        ("../a", "one", 0, 2),
        ("../a", "two", 1, 1),
        ("../a", "three", None, None),
        ("NUL", "x", 0, 1),
        ("nul", "y", 0, 1),
    ]
    table = pd.DataFrame(spoken, columns=["dialogue", "text", "start", "end"]).assign(speaker="A")
    result = infotalk.read(table, output=tmp_path, export="textgrid", quiet=True)
    assert {path.stem for path in (tmp_path / "textgrids").iterdir()} == {"_._a", "_NUL", "_nul_3"}
    assert tiers_in_praat(tmp_path / "textgrids/_._a.TextGrid") == {"A - text": [(0, 1, "one"), (1, 1.001, "two")]}
    assert "1 of the utterances | left out" in notes(result)
    with pytest.raises(OptionError, match="needs start and end times"):
        infotalk.read(table[["speaker", "text"]], output=tmp_path, export="textgrid")


@pytest.mark.parametrize("names", [("@ana", "bo."), ("(A)", "_B_"), ("Head - teacher", "words"), ("Text 1", "Note")])
def test_speakers_read_back_under_their_own_names(tmp_path, names):
    words = WORDS.assign(speaker=WORDS["speaker"].map(dict(zip("AB", names, strict=True))))
    words = pd.concat([words.assign(dialogue="one"), words[1:].assign(dialogue="two")])
    result = infotalk.score(words, model="ngram", output=tmp_path, export="textgrid", quiet=True, no_figures=True)
    assert rows(infotalk.read(tmp_path / "textgrids")) == rows(result)

"""A result as the input of the next command."""

from pathlib import Path

import pandas as pd
import pytest
from transcripts import chat, notes, read, write

import infotalk

EXAMPLES = Path(__file__).parents[3] / "examples"
QUIET = {"quiet": True, "no_figures": True}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """The output folders of `score`, and of `spectra` on that."""
    scored, spectra = (tmp_path_factory.mktemp(name) for name in ("scored", "spectra"))
    infotalk.score(sorted((EXAMPLES / "talks").iterdir())[:4], model="ngram", output=scored, **QUIET)
    infotalk.spectra(scored, output=spectra, **QUIET)
    return scored, spectra


def test_everything_is_carried_along_a_chain_and_stays_on_disk(folders):
    before = infotalk.load(folders[1])
    result = infotalk.read(folders[1], metadata=EXAMPLES / "conditions.csv")
    assert not any(isinstance(result.tables.held[name], pd.DataFrame) for name in ("words", "spectra"))
    for name in set(before.tables) - {"notes"}:
        pd.testing.assert_frame_equal(
            result.tables[name].drop(columns="condition", errors="ignore"), before.tables[name]
        )
    assert result.dialogues["condition"].notna().all()
    assert result.run["measures"] == before.run["measures"]
    assert result.run["model"]["name"] == "ngram"
    assert [entry["command"] for entry in result.run["history"]] == ["score", "spectra"]


def test_a_result_in_memory_is_left_as_it_was(folders):
    first = infotalk.read(folders[0])
    record, columns = repr(first.run), list(first.dialogues)
    infotalk.read(first, metadata=EXAMPLES / "conditions.csv", language="fr")
    assert (repr(first.run), list(first.dialogues)) == (record, columns)


def test_exclude_keeps_the_bits_and_drops_what_rested_on_other_rows(folders):
    before = infotalk.load(folders[1])
    result = infotalk.read(folders[1], exclude="dialogue=bakery")
    assert not {"pairs", "controls", "spectra"} & {*result.tables, *result.run["details"]}
    assert "pso" not in result.dialogues
    for name in ("utterances", "words"):
        kept = before.tables[name].query("dialogue != 'bakery'")
        assert list(result.tables[name]["bits_alone"]) == list(kept["bits_alone"])
    assert result.utterances["h_alone_norm"].mean() == pytest.approx(1, abs=1e-12)
    assert "spectra | left behind" in notes(result)


def test_scores_are_dropped_when_the_unit_changes_or_they_cover_only_a_part(folders):
    table = folders[0] / "utterances.csv"
    for sources, options in [
        ([folders[1]], {"unit": "turn"}),
        ([table], {"unit": "turn"}),
        ([folders[0], EXAMPLES / "talks/tent.csv"], {}),
        ([table, EXAMPLES / "talks/tent.csv"], {}),
    ]:
        result = infotalk.read(*sources, **options)
        assert "bits_alone" not in {*result.utterances, *result.words}
        assert "ngram" not in result.signature


def test_our_own_table_reads_back_with_its_scores(folders):
    before, result = infotalk.load(folders[0]), infotalk.read(folders[0] / "utterances.csv")
    scores = ["bits_alone", "h_alone", "h_context", "h_alone_norm"]
    pd.testing.assert_frame_equal(result.utterances[scores], before.utterances[scores], check_exact=True)
    assert list(result.speakers["h_alone"]) == list(before.speakers["h_alone"])


def test_several_results_keep_their_words_and_nested_ones_are_skipped(tmp_path):
    for name in ("a", "b"):
        read(tmp_path, f"{name}.cha", chat("*A:\tla casa@s ."), output=tmp_path / f"out_{name}", **QUIET)
    both = infotalk.read(tmp_path / "out_a", tmp_path / "out_b")
    assert list(both.words["language"]) == ["eng", "spa"] * 2
    pd.testing.assert_frame_equal(infotalk.read(tmp_path).utterances, both.utterances)


def test_the_command_says_what_it_understood(tmp_path, cli):
    write(tmp_path, {"a.cha": chat("*A:\tgo left . •0_900•", "*B:\tokay ."), "a.wav": "RIFF"})
    status, out, err = cli("read", tmp_path)
    assert (status, len(out.splitlines())) == (0, 3)
    assert "Read 1 dialogue, 2 utterances and 3 words from 1 CHAT file: 2 speakers, with times and languages." in err
    assert "a.wav): a recording, and the transcripts are the corpus" in err

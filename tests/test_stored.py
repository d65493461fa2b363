"""What an earlier release stored still opens. The samples, of invented talk, are frozen: add one for a new format."""

from pathlib import Path

import pandas as pd
import pytest

import infotalk
from infotalk.models import saved
from infotalk.page.methods import methods_paragraph
from infotalk.report import contents
from infotalk.store import opening as stored

SAMPLES = sorted((Path(__file__).parent / "stored").iterdir())
BITS = [6.818998, 3.257686, 5.175878, 3.402724, 6.189983, 3.402724, 3.909312, float("nan")]
each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)


def test_every_format_version_has_a_sample():
    assert len(SAMPLES) == max(stored.FORMAT_VERSION, saved.FORMAT_VERSION)


@each_sample
def test_a_result_folder_opens_whole_and_is_input(sample):
    result = infotalk.load(sample / "result")
    assert {name: len(table) for name, table in result.tables.items() if name != "notes"} == {
        "utterances": 8,
        "words": 20,
        "speakers": 4,
        "dialogues": 2,
    }
    assert result.utterances[["speaker", "text"]][1:4:2].to_numpy().tolist() == [["1", "=left?"], ["1", "NA"]]
    assert "carries 2.24 bits a word by itself" in " ".join(result.findings())
    assert infotalk.peaks(sample / "result").utterances["bits_alone"].tolist() == pytest.approx(BITS, nan_ok=True)


def test_a_trained_model_gives_its_numbers_and_remembers_its_dialogues():
    sample = SAMPLES[0]  # models are still in format 1
    scored = infotalk.score(sample / "talk.csv", model=sample / "ngram", allow_seen=True)
    assert scored.utterances["bits_alone"].tolist() == pytest.approx(BITS, nan_ok=True)
    with pytest.raises(infotalk.InfotalkError, match="was trained on"):
        infotalk.score(sample / "talk.csv", model=sample / "ngram")


def test_a_whole_analysis_opens_with_every_table_and_figure():
    result = infotalk.load(SAMPLES[0] / "analysis")
    sizes = {name: len(table) for name, table in result.tables.items()}
    assert len(sizes) == 36 and (sizes["words"], sizes["controls"], sizes["tokens"]) == (1055, 59, 1108)
    told = " ".join(result.findings())
    assert all(words in told for words in ("Training a GRU", "highest 2%", "120 syllables", "distilgpt2", "errors"))
    for name in ("training", "paper_slopes", "spectra_overlap", "syllables", "gain_by_switch", "group_means"):
        assert result.plot(name).axes
    assert "Perplexity per word on 20 words" in " ".join(infotalk.load(SAMPLES[0] / "perplexity").findings())
    assert len(infotalk.score(SAMPLES[0] / "perplexity", model=SAMPLES[0] / "ngram", allow_seen=True).words) == 20


def test_a_gru_gives_its_numbers():
    scored = infotalk.score(SAMPLES[0] / "talk.csv", model=SAMPLES[0] / "network", allow_seen=True).utterances
    assert scored["bits_alone"][:3].tolist() == pytest.approx([117.51866, 30.26674, 74.59812], abs=1e-3)
    assert scored["bits_context"][:3].tolist() == pytest.approx([117.51866, 28.97859, 73.5198], abs=1e-3)


def test_an_analysis_with_claims_opens_and_goes_on():
    result = infotalk.load(SAMPLES[1] / "analysis")
    found = result.claims.query("verdict == 'found'")
    assert found["sentence"].iloc[1].startswith("Turn-to-turn likeness in words is higher")  # as it was stored
    told = {line.claim for lines in contents.findings(result.tables, result.run).values() for line in lines}
    assert len(found) == 2 and set(found.index) <= told
    later = infotalk.peaks(SAMPLES[1] / "analysis", peak_method="top", tagger="none")
    assert later.claims["measure"].eq("lexical_cosine").any()
    assert "alignment" in later.signature.split("|from_0.2.0:")[1].split("|")[0].split(",")
    assert "peaks" not in later.notes.query("why.str.contains('infotalk 0.2.0')")["where"].item()
    assert any("computed by infotalk 0.2.0" in line for line in later.findings())


@each_sample
def test_an_earlier_releases_work_is_not_passed_off_as_this_ones(sample):
    """The saved model is gone, so its scores are kept. The signature and the methods say whose they are."""
    later = infotalk.peaks(sample / "result", tagger="none")
    earlier = infotalk.load(sample / "result").run["version"]
    assert later.signature.startswith(f"infotalk:{infotalk.__version__}|from_{earlier}:information")
    assert f"computed by infotalk {earlier}" in methods_paragraph(later.run, later.tables)
    cut = infotalk.peaks(sample / "result", exclude={"speaker": "1"}, tagger="none")
    assert f"|from_{earlier}:information|" in cut.signature


def test_the_steps_that_a_command_needs_are_this_releases():
    old = infotalk.load(SAMPLES[1] / "analysis")
    assert old.utterances["h_context"].isna().all()  # its n-gram had no memory
    talk = old.utterances[old.run["details"]["corpus"]["columns"]["utterances"]]
    options = {"by": "condition", "draws": 19, "tagger": "none", "quiet": True}
    chained, scratch = infotalk.compare(old, **options), infotalk.compare(talk, model="ngram", **options)
    assert chained.utterances["h_context"].notna().any()
    pd.testing.assert_frame_equal(chained.comparisons, scratch.comparisons)

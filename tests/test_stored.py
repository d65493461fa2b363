"""What an earlier release stored still opens. The samples, of invented talk, are frozen: add one for a new format."""

from pathlib import Path

import pytest

import infotalk
from infotalk.models import saved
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
    assert "7 utterances scored" in " ".join(result.findings())
    assert infotalk.peaks(sample / "result").utterances["bits_alone"].tolist() == pytest.approx(BITS, nan_ok=True)


@each_sample
def test_a_trained_model_gives_its_numbers_and_remembers_its_dialogues(sample):
    scored = infotalk.score(sample / "talk.csv", model=sample / "ngram", allow_seen=True)
    assert scored.utterances["bits_alone"].tolist() == pytest.approx(BITS, nan_ok=True)
    with pytest.raises(infotalk.InfotalkError, match="was trained on"):
        infotalk.score(sample / "talk.csv", model=sample / "ngram")

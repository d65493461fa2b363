"""Commands that follow each other, in memory and in one folder, leave one coherent result and lose nothing."""

import hashlib
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import infotalk
from infotalk.errors import InputError, OutputError
from infotalk.report import style

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "examples"
QUIET = {"quiet": True, "no_figures": True}
QUICK = {"model": "ngram", "tagger": "none", "draws": 3, "language": "en"}


def copy_talks(folder, part=slice(3)):
    folder.mkdir(parents=True, exist_ok=True)
    return [Path(shutil.copy(path, folder)) for path in sorted((EXAMPLES / "talks").iterdir())[part]]


@pytest.fixture
def talks(tmp_path):
    return copy_talks(tmp_path / "talks")[0].parent


@pytest.fixture
def titles(monkeypatch):
    """Figures are saved as their text, which is quick and can be searched."""
    from matplotlib.text import Text

    def save(figure, stem):
        [(axes.get_xticklabels(), axes.get_yticklabels()) for axes in figure.axes]
        stem.with_suffix(".png").write_text(" ".join(one.get_text() for one in figure.findobj(Text)))

    monkeypatch.setattr(style, "save", save)


@pytest.fixture(scope="module")
def rated():
    table = infotalk.read(EXAMPLES / "talks").utterances
    return table.assign(rating=np.random.default_rng(0).lognormal(size=len(table)))


def test_a_later_command_keeps_the_options_that_a_step_was_taken_with(rated):
    before = infotalk.trends(infotalk.peaks(rated, peak_method="top", model="ngram", tagger="none"), value="rating")
    asked = {"outcomes": EXAMPLES / "outcomes.csv", "permutations": 0, "tagger": "none", "draws": 0}
    after = infotalk.predict(before, **asked)
    assert after.utterances["is_peak"].equals(before.utterances["is_peak_top"])
    assert after.dialogues["position_slope"].equals(before.dialogues["position_slope"])
    other = infotalk.predict(before, value="h_alone", **asked)
    assert other.utterances["is_peak"].equals(other.utterances["is_peak_top"])
    assert "trends" not in other.tables and "peak_words" not in other.tables
    assert "peaks, roles, trends" in set(other.notes["where"])


@pytest.mark.parametrize("name", ["context_rating", "rating_alone", "h_context_norm", "mi", "lexrep_count"])
def test_a_columns_name_decides_nothing(rated, name):
    table = rated.drop(columns="topic")
    plain, named = (infotalk.trends(table.rename(columns={"rating": one}), value=one) for one in ("rating", name))
    pd.testing.assert_frame_equal(named.trends.drop(columns="value"), plain.trends.drop(columns="value"))


def test_the_users_column_is_analysed_even_if_a_measure_takes_its_name(rated):
    table = rated[rated["dialogue"] < "c"].rename(columns={"rating": "mi"}).assign(is_peak="mine", overlap=7)
    result = infotalk.analyze(table, value="mi", **QUICK, **QUIET)
    assert set(result.trends["value"]) == {"mi_input"} and result.utterances["mi_input"].equals(table["mi"])
    assert set(result.utterances["is_peak_input"]) == {"mine"} and set(result.dialogues["overlap_input"]) == {7}


@pytest.mark.parametrize("order", [1, -1])
def test_no_figure_of_a_shared_report_has_a_name(talks, tmp_path, titles, order):
    options = {"output": tmp_path / "out", "quiet": True, **QUICK}
    for command, own in [(infotalk.compare, {"by": "role"}), (infotalk.analyze, {"no_text": True})][::order]:
        result = command(talks, **own, **options)
    shared = " ".join(
        path.read_text("utf-8") for path in [*(tmp_path / "out/figures").iterdir(), tmp_path / "out/report.html"]
    )
    assert (
        (tmp_path / "out/figures/group_means.png").exists()
        and "role 1" in shared
        and 'id="findings-comparisons"' in shared
    )
    names = {*result.speakers["role"], *result.dialogues["dialogue"]}
    assert not names & set(re.findall(r"[^\W_]+", shared))


def test_results_beside_their_transcripts_hide_nothing(talks):
    infotalk.read(sorted(talks.iterdir()), output=talks)
    copy_talks(talks, slice(3, 5))
    assert len(infotalk.read(talks).dialogues) == len(infotalk.read(talks.parent).dialogues) == 5


def test_transcripts_in_the_output_folder_are_read(talks):
    copy_talks(talks / "b", slice(3, 5))
    for _ in range(2):
        assert len(infotalk.read(talks, output=talks / "b").dialogues) == 5
    shutil.make_archive(talks.parent / "all", "zip", talks)
    assert len(infotalk.read(talks.parent / "all.zip").dialogues) == 5


def test_a_result_among_other_transcripts_is_not_guessed_at(talks, tmp_path):
    infotalk.read(copy_talks(tmp_path / "other", slice(3, 5)), output=talks)
    with pytest.raises(InputError, match=r"holds a result, and also transcripts.*bakery"):
        infotalk.read(talks)


@pytest.mark.parametrize("name", ["textgrids/bakery.TextGrid", "report.html", "figures/repetition.png"])
def test_an_edited_file_is_neither_replaced_nor_deleted(talks, tmp_path, titles, name):
    options = {"output": tmp_path / "out", "quiet": True, **QUICK}
    infotalk.analyze(talks / "bakery.csv", export="textgrid", **options)
    (tmp_path / "out" / name).write_text("my corrections")
    with pytest.raises(OutputError, match="has changed since"):
        infotalk.analyze(talks / "bakery.csv", **options | {"model": "no/such-model"})
    assert (tmp_path / "out" / name).read_text() == "my corrections"


@pytest.mark.parametrize(
    ("source", "options"), [("", {}), ("", {"exclude": "dialogue=bakery"}), ("utterances.csv", {})]
)
def test_a_sheet_made_from_our_table_replaces_no_measure(talks, tmp_path, source, options):
    scored = infotalk.score(talks, model="ngram", output=tmp_path / "scored", **QUIET)
    scored.speakers.assign(age=range(6)).to_csv(tmp_path / "people.csv", index=False)
    plain = infotalk.read(tmp_path / "scored" / source, **options)
    result = infotalk.read(tmp_path / "scored" / source, metadata=tmp_path / "people.csv", **options)
    pd.testing.assert_frame_equal(result.utterances[list(plain.utterances)], plain.utterances, check_dtype=False)
    assert result.speakers["age"].notna().all()


def test_another_command_adds_to_the_folder(talks, tmp_path):
    options = {"output": tmp_path / "r", **QUIET}
    scored = infotalk.score(talks, model="ngram", order=2, metadata=EXAMPLES / "conditions.csv", **options)
    infotalk.topics(talks, **options)
    result = infotalk.trends(talks, **options)
    assert result.utterances["h_alone"].equals(scored.utterances["h_alone"]) and "order:2" in result.signature
    assert result.words["bits_alone"].equals(scored.words["bits_alone"]) and "condition" in result.dialogues
    assert {"boundaries", "trends"} <= set(infotalk.load(tmp_path / "r").tables)
    assert "trends" not in infotalk.score(talks, model="ngram", **options).tables
    assert (tmp_path / "r/boundaries.csv").exists() and not (tmp_path / "r/trends.csv").exists()


def test_another_corpus_or_a_model_does_not_take_a_results_place(talks, tmp_path):
    other = copy_talks(tmp_path / "other", slice(3, 5))
    infotalk.score(talks, model="ngram", output=tmp_path / "r", **QUIET)
    infotalk.train(talks, output=tmp_path / "model", **QUIET)
    for command, source, output in [
        (infotalk.topics, other, "r"),
        (infotalk.train, talks, "r"),
        (infotalk.read, talks, "model"),
    ]:
        with pytest.raises(OutputError, match="would be lost"):
            command(source, output=tmp_path / output)


def test_corrected_transcripts_replace_their_results(talks, tmp_path):
    infotalk.alignment(talks, tagger="none", draws=0, output=tmp_path / "r", **QUIET)
    copy_talks(talks, slice(3, 4))
    result = infotalk.topics(talks, output=tmp_path / "r", **QUIET)
    assert len(result.dialogues) == 4 and not (tmp_path / "r/pairs.csv").exists()
    assert "the transcripts have changed" in " ".join(result.notes["why"])


def test_a_model_that_has_changed_under_its_name_scores_again(talks, tmp_path):
    other, options = copy_talks(tmp_path / "other", slice(3, 5)), {"model": tmp_path / "model", **QUIET}
    infotalk.train(talks, output=tmp_path / "model", **QUIET)
    before = infotalk.score(other, **options)
    infotalk.train(talks, order=1, output=tmp_path / "model", **QUIET)
    after = infotalk.peaks(before, tagger="none", **options).utterances["h_alone"]
    assert after.equals(infotalk.score(other, **options).utterances["h_alone"]) and not after.equals(
        before.utterances["h_alone"]
    )


@pytest.mark.parametrize(("source", "options"), [("bakery.csv", {}), ("", {"unit": "turn"})])
def test_a_part_or_another_reading_of_the_corpus_does_not_take_its_place(talks, tmp_path, source, options):
    infotalk.score(talks, model="ngram", output=tmp_path / "r", **QUIET)
    with pytest.raises(OutputError, match="would be lost"):
        infotalk.topics(talks / source, output=tmp_path / "r", **options, **QUIET)


@pytest.mark.parametrize("name", ["boundaries.csv", "utterances.csv"])
def test_a_folder_is_still_usable_once_a_table_is_taken_out(talks, tmp_path, name):
    options = {"output": tmp_path / "r", **QUIET}
    infotalk.read(talks, metadata=EXAMPLES / "conditions.csv", **options)
    assert "condition" in infotalk.topics(talks, **options).dialogues
    (tmp_path / "r" / name).unlink()
    assert "were removed" in " ".join(infotalk.score(talks, model="ngram", **options).notes["why"])


CALLS = [
    ("read", {}),
    ("score", {"model": "ngram"}),
    ("score", {"model": "ngram", "order": 2}),
    ("topics", {"topic_method": "texttiling"}),
    ("trends", {"model": "ngram"}),
    ("peaks", {"model": "ngram", "peak_method": "top", "tagger": "none"}),
    ("spectra", {"model": "ngram", "draws": 3, "format": "parquet"}),
    ("alignment", {"tagger": "none", "draws": 0, "export": "textgrid"}),
    ("compare", {"by": "role", "tagger": "none", "draws": 0, "measures": "n_words,h_alone"}),
]


def files_of(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and ".infotalk" not in path.parts)
    return {path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}


@pytest.mark.parametrize("seed", range(3))
def test_random_commands_into_one_folder(talks, tmp_path, seed):
    rng, out = np.random.default_rng(seed), tmp_path / "out"
    other = copy_talks(tmp_path / "other", slice(3, 5))
    out.mkdir()
    (out / "mine.R").write_text("plot(x)")
    for _ in range(8):
        (name, options), before = CALLS[rng.integers(len(CALLS))], files_of(out)
        try:
            getattr(infotalk, name)(other if rng.random() < 0.15 else talks, output=out, **options, **QUIET)
        except OutputError:
            assert files_of(out) == before
            continue
        record, result = json.loads((out / "run.json").read_text()), infotalk.load(out)
        assert set(files_of(out)) == {*record["files"], "run.json", "mine.R"}
        dialogues = set(result.utterances["dialogue"])
        assert all(set(table.get("dialogue", [])) <= dialogues for table in result.tables.values())
        if "spectra" in result.tables:  # the same as that command would give on these very scores
            again = infotalk.spectra(result.utterances[["dialogue", "speaker", "role", "h_alone"]], draws=0)
            assert result.pairs["pso"].tolist() == pytest.approx(again.pairs["pso"].tolist())
        if "peak_words" in result.tables:
            assert result.utterances["is_peak"].equals(result.utterances["is_peak_top"])

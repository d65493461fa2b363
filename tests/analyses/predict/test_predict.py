import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import infotalk
from infotalk.analyses.predict.openings import in_opening
from infotalk.errors import InfotalkError

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[3] / "examples"
QUICK = {"permutations": 0, "draws": 0, "tagger": "none", "language": "en", "quiet": True}
WORDS = "the a to and go left right up down past okay yes no then it is you I there round".split()  # noqa: SIM905
N = 24
NAMES = [f"d{k:02}" for k in range(N)]


def talks(marks, seed=0, turns=14):
    """Invented dialogues of random words. In each, speaker A keeps saying its mark."""
    rng = np.random.default_rng(seed)
    rows = [
        (name, "AB"[turn % 2], " ".join([*rng.choice(WORDS, rng.integers(2, 7)), *([] if turn % 2 else [mark] * 2)]))
        for name, mark in zip(NAMES, marks, strict=False)
        for turn in range(turns)
    ]
    table = pd.DataFrame(rows, columns=["dialogue", "speaker", "text"])
    return table.assign(start=100.0 + table.index % turns, end=100.9 + table.index % turns)


def keyed(**columns):
    return pd.DataFrame({"dialogue": NAMES, **columns})


def default(result, column="r2"):
    return result.performance.set_index("model").loc["default", column]


X = np.random.default_rng(0).normal(size=N)
FEATURES, OUTCOMES = keyed(x=X), keyed(score=3 * X + np.sin(np.arange(N)), team=np.arange(N) % 6)


def from_features(outcomes=OUTCOMES, features=FEATURES, **options):
    return infotalk.predict(features, outcomes=outcomes, **QUICK | {"target": "score"} | options)


def test_the_example_corpus_from_the_command_line(cli, tmp_path):
    arguments = ["--outcomes", EXAMPLES / "outcomes.csv", "--tagger", "none", "--draws", 5, "--permutations", 9]
    status, _, summary = cli("predict", EXAMPLES / "talks", *arguments, "-o", tmp_path)
    assert status == 0
    assert "the default model predicts errors" in summary
    result = infotalk.load(tmp_path)
    assert list(result.performance)[:6] == ["model", "r2", "r", "r2_low", "r2_high", "p"]
    assert {"mean", "length", "xu_reitter", "spectra", "alignment", "words"} < set(result.performance["model"])
    errors = result.predictions["observed"] - result.predictions["predicted"]
    assert default(result) == pytest.approx(1 - (errors**2).mean() / result.predictions["observed"].var(ddof=0))
    effects = result.effects.set_index(["measure", "model", "control"])["estimate"]
    for control, column in {"none": "pso", "shuffle": "pso_shuffle_mean", "length": "pso_length"}.items():
        rows = result.predictions.merge(result.dialogues).dropna(subset=column)
        assert effects["pso", "alone", control] == pytest.approx(np.polyfit(rows[column], rows["observed"], 1)[0])
    assert set(result.features) == {"dialogue", *result.effects["measure"]}
    assert {"predicted_observed", "outcome_measures", "effects"} < {one.stem for one in tmp_path.glob("figures/*.png")}
    assert result.run["model"]["name"] == "ngram"
    assert str(EXAMPLES / "outcomes.csv") in result.run["inputs"]


def test_a_shared_participant_is_not_exploited():
    """Each person has a word of their own and a score of their own, in three dialogues."""
    person = np.arange(N) % 8
    corpus, outcomes = talks([f"word{'abcdefgh'[k] * 4}" for k in person]), keyed(score=X[person])
    options = QUICK | {"outcomes": outcomes, "features": keyed(x=np.cos(np.arange(N)))}
    assert default(infotalk.predict(corpus, **options)) > 0.6
    numbers = corpus["dialogue"].str[1:].astype(int)
    corpus["participant"] = np.where(corpus["speaker"] == "A", "p" + (numbers % 8).astype(str), corpus["dialogue"])
    result = infotalk.predict(corpus, **options)
    assert result.predictions.groupby(person)["fold"].nunique().max() == 1
    assert default(result) < 0.05
    with pytest.raises(InfotalkError, match="into one block"):
        infotalk.predict(corpus.replace({"participant": dict.fromkeys(NAMES, "doctor")}), **options)


def test_the_outcome_among_the_users_columns_is_no_feature():
    corpus = talks(["so"] * N).merge(keyed(score=X, copy=X, team=np.arange(N) % 3))
    result = infotalk.predict(corpus, target="score", group="team", **QUICK)
    assert not {"score", "copy", "team"} & set(result.features)
    assert default(result) < 0.2
    both = keyed(score=X, percent=100 * X, team=np.arange(N) % 6, x=np.cos(np.arange(N)))
    assert list(from_features(both, both, group="team").features) == ["dialogue", "x"]


@pytest.mark.parametrize("first", ["10u", "10"])
def test_nothing_after_the_opening_matters_even_in_a_measured_input(first):
    whole = talks(["so"] * N)
    options = QUICK | {"outcomes": OUTCOMES, "target": "score", "group": "team"}
    measured = infotalk.spectra(whole, model="ngram", draws=0, quiet=True)
    cut, short = (
        infotalk.predict(measured, first=first, **options),
        infotalk.predict(whole[whole["end"] < 110], **options),
    )
    pd.testing.assert_frame_equal(cut.features, short.features)
    pd.testing.assert_frame_equal(cut.performance.drop(columns="first"), short.performance)
    assert len(cut.utterances) == len(whole)
    assert any(f"first 10 {'utterances' if 'u' in first else 'seconds'}" in line for line in cut.findings())


def test_a_fixed_models_bits_are_kept_for_the_opening_and_normalised_again(tmp_path):
    infotalk.train(talks(["so"] * N, seed=1), output=tmp_path, quiet=True)
    whole, options = talks(["so"] * N), QUICK | {"outcomes": OUTCOMES, "target": "score", "group": "team"}
    cut = infotalk.predict(infotalk.score(whole, model=tmp_path, quiet=True), first="10u", **options)
    short = infotalk.predict(whole[whole["end"] < 110], model=tmp_path, **options)
    pd.testing.assert_frame_equal(cut.features, short.features, check_like=True)


def test_the_opening_ends_before_the_first_unfinished_utterance():
    times = {"start": [5, np.nan, 7, 8, 9, 0, np.nan], "end": [6, np.nan, 8, 30, 10, 1, np.nan]}
    kept = in_opening(pd.DataFrame({"dialogue": list("aaaaabb"), **times}), 10, "second")
    assert kept.tolist() == [True, True, True, False, False, True, False]


@pytest.mark.parametrize("unit", ["speaker", "participant"])
def test_a_persons_outcome_is_predicted_from_their_own_and_their_partners_talk(unit):
    good = X > 0
    corpus = talks(np.where(good, "splendid", "dreadful"))
    corpus["participant"] = corpus["dialogue"] + corpus["speaker"]
    people = corpus[["dialogue", "speaker", "participant"]].drop_duplicates()
    outcomes = people.assign(rating=np.repeat(good, 2) * 5 + np.sin(np.arange(2 * N)), team=np.arange(2 * N) // 12)
    keys = ["dialogue", "speaker"] if unit == "speaker" else ["participant"]
    result = infotalk.predict(corpus, outcomes=outcomes[[*keys, "rating", "team"]], group="team", **QUICK)
    assert result.predictions[keys].equals(people[keys].reset_index(drop=True))
    assert default(result) > 0.7
    assert result.features["own_n_words"][::2].tolist() == result.features["partner_n_words"][1::2].tolist()


def test_a_feature_table_is_an_input_and_missing_dialogues_are_named(cli, tmp_path):
    FEATURES[:-1].assign(remark="fine").to_csv(tmp_path / "features.csv", index=False)
    outcomes = OUTCOMES[1:].assign(score=OUTCOMES["score"].mask(OUTCOMES.index == 5))
    outcomes.to_csv(tmp_path / "scores.csv", index=False, sep=";", decimal=",")
    options = ["--outcomes", tmp_path / "scores.csv", "--target", "score", "--permutations", 99]
    status, table, summary = cli("predict", tmp_path / "features.csv", *options)
    row = pd.read_csv(io.StringIO(table)).set_index("model").loc["default"]
    assert (status, row["p"]) == (0, 0.01)
    assert 0.5 < row["r2"] < 1 and row["n"] == 21
    for told in (
        "Higher values of x go with higher values of score",
        "(d23): it has an outcome, but",
        "d00",
        "it has no outcome",
        "remark",
    ):
        assert told in summary


@pytest.mark.parametrize("name", ["words", "text", "value", "duration"])
def test_a_feature_may_have_the_name_of_a_transcripts_column(name):
    assert default(from_features(features=keyed(**{name: X}))) > 0.5


def test_two_values_are_classified_and_labels_are_ordered():
    result = from_features(keyed(score=np.where(X > 0, "won", "lost")), permutations=19)
    assert result.performance.set_index("model").loc[["mean", "default"], "auc"].tolist() == [0.5, 1]
    assert result.predictions["predicted"].between(0, 1).all()
    assert "AUC = 1.00" in result.findings()[0]
    assert result.plot().axes
    grades = keyed(score=np.array(["poor", "fair", "good"])[np.digitize(X, [-0.5, 0.5])])
    result = from_features(grades, levels="poor,fair,good")
    assert result.predictions["observed"].tolist() == np.digitize(X, [-0.5, 0.5]).tolist()
    assert default(result) > 0.5


def test_a_measure_that_only_follows_a_covariate_adds_nothing():
    age = X + np.cos(np.arange(N)) / 2
    result = from_features(keyed(score=3 * age + np.sin(7 * np.arange(N)), age=age), covariates="age", permutations=99)
    p = result.effects.set_index("model")["p"]
    assert p["alone"] < 0.001 < 0.05 < p["adjusted"]
    assert default(result, "r2_partial") < 0.1 < 0.7 < default(result)
    assert result.claims.set_index("claim").loc["prediction", "verdict"] == "unclear"


def test_two_groups_give_scores_but_no_intervals():
    result = from_features(OUTCOMES.assign(team=np.arange(N) % 2), group="team")
    assert np.isnan(default(result, "r2_low")) and result.effects["p"].isna().all()
    assert {"some effects", "the intervals of performance"} <= set(result.notes["what"])
    assert set(result.claims["verdict"]) == {"untested"}


@pytest.mark.parametrize(
    ("outcomes", "options", "told"),
    [
        (None, {}, "needs an outcome"),
        (OUTCOMES, {"target": None}, '"score", "team" with target='),
        (OUTCOMES, {"target": "scor"}, "target= is 'scor'"),
        (OUTCOMES, {"group": "teem"}, "group= names 'teem'"),
        (OUTCOMES, {"covariates": "score"}, "target= is 'score'"),
        (OUTCOMES, {"first": "soon"}, "300s"),
        (OUTCOMES, {"add_features": "x"}, "need transcripts"),
        (OUTCOMES, {"first": 30}, "need transcripts"),
        (OUTCOMES, {"permutations": 10**9}, "above the limit"),
        (OUTCOMES.assign(name=NAMES), {"covariates": "name"}, "24 labels for 24 rows"),
        (OUTCOMES.rename(columns={"dialogue": "which"}), {}, 'no column "dialogue"'),
        (OUTCOMES.assign(dialogue=np.arange(N)), {}, "Make the names the same"),
        (pd.concat([OUTCOMES, OUTCOMES[3:4]]), {}, 'more than one row for "d03"'),
        (OUTCOMES[:6], {}, "at least 10"),
        (keyed(score=1), {}, "nothing to predict"),
        (keyed(score=np.arange(N) == 0), {}, "one group alone"),
        (keyed(score=["absent", *map(str, range(1, N))]), {}, 'it has "absent"'),
        (keyed(score=list("abc") * 8), {"levels": "a,b"}, "each of them once"),
    ],
)
def test_bad_input_is_explained(outcomes, options, told):
    with pytest.raises(InfotalkError, match=told):
        from_features(outcomes, **options)


def test_seconds_need_times():
    with pytest.raises(InfotalkError, match="have no times"):
        infotalk.predict(talks(["so"] * N).iloc[:, :3], outcomes=OUTCOMES, target="score", first="30s", **QUICK)


def test_an_effects_interval_is_no_narrower_than_its_p_allows():
    rng = np.random.default_rng(0)
    rare = {f"m{number}": (rng.permutation(60) < 3) * 1.0 for number in range(60)}  # their robust errors are erratic
    table = pd.DataFrame({"dialogue": np.arange(60).astype(str), **rare})
    outcomes = table[["dialogue"]].assign(score=rng.normal(size=60))
    result = infotalk.predict(table, outcomes=outcomes, permutations=0, quiet=True)
    claims = result.claims.query("claim == 'effect'")
    assert ((result.effects["p"] < 0.05) & (result.effects["p_plain"] > 0.05)).any()
    assert ((claims["low"] * claims["high"] > 0) == (claims["p"] < 0.05)).all()

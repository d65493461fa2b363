"""The claims table, the units behind it, and surrogate corpora."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from battery import talk
from scipy import stats

import infotalk
from infotalk.catalogue.declarations import ClaimKind
from infotalk.stats.claims import Claim, claims_table, judged
from infotalk.stats.units import Units, weakest

TALKS = Path(__file__).parents[1] / "examples" / "talks"
QUICK = {"tagger": "none", "draws": 19, "quiet": True}


@pytest.fixture(scope="module")
def talks():
    return infotalk.read(TALKS).utterances[["dialogue", "speaker", "text"]]


def mean_of(values):
    return Units.of(pd.RangeIndex(len(values))).mean(pd.Series(values, dtype=float))


def test_verdicts_follow_from_one_correction_and_the_interval():
    noise = stats.zscore(np.arange(20.0))
    samples = [noise + 2, noise / 100, noise + 0.55, noise[:2]]
    kind = ClaimKind("invented", wording=None, control="chance", negligible=0.1)
    table = judged(claims_table([Claim(kind, "m", mean_of(sample)) for sample in samples], "section"))
    p = [stats.ttest_1samp(one, 0).pvalue for one in samples[:3]]
    assert table["q"][:3].tolist() == pytest.approx(stats.false_discovery_control(p))
    assert table["verdict"].tolist() == ["found", "absent", "found", "untested"]
    crowd = [Claim(kind, "m", mean_of(one)) for one in [noise + 0.55, noise, noise, noise]]
    assert set(judged(claims_table(crowd, "section"))["verdict"]) == {"unclear"}


def test_two_controls_that_disagree_support_nothing():
    higher, lower = mean_of([3, 4, 5, 4]), mean_of([-3, -4, -5, -4])
    assert higher.effect.p < 0.01 and weakest(higher, lower).effect.p == 1


def test_a_ratio_is_one_of_totals():
    shares = Units.of(pd.RangeIndex(3)).shares(pd.Series([10.0, 1, 1]), pd.Series([1.0, 50, 49]))
    assert shares.mean() == pytest.approx(12 / 100)


def test_copies_of_dialogues_change_no_claim(talks):
    once = infotalk.alignment(talks, **QUICK).claims
    twice = infotalk.alignment(pd.concat([talks, talks.assign(dialogue=talks["dialogue"] + " copy")]), **QUICK)
    assert twice.claims["n"].tolist() == once["n"].tolist() and set(once["n"]) == {12}
    assert twice.claims["observed"].tolist() == pytest.approx(once["observed"].tolist())
    assert twice.claims["verdict"].tolist() == once["verdict"].tolist()


@pytest.mark.parametrize("change", ["punctuation", "corrections", "first half", "last half"])
def test_a_changed_copy_is_noticed_whichever_comes_first(talks, change):
    copy = talks[talks["dialogue"] == talks["dialogue"].iloc[0]].assign(dialogue="copy")
    copy = {
        "punctuation": copy.assign(text=copy["text"].str.upper() + "!"),
        "corrections": copy.assign(
            text=copy["text"].mask(copy.index % 3 == 0, copy["text"].str.replace(" ", " er ", n=1))
        ),
        "first half": copy[: len(copy) // 2],
        "last half": copy[len(copy) // 2 :],
    }[change]
    for parts in ([talks, copy], [copy, talks]):
        assert (infotalk.read(pd.concat(parts)).notes["what"] == "a copy").sum() == 1


def test_claims_about_one_doctor_say_so():
    table = talk.series(np.random.default_rng(0))
    named = table.assign(participant=np.where(table["speaker"] == "A", "doctor", table["dialogue"]))
    for corpus, is_said in ((table, False), (named, True)):
        assert set(infotalk.trends(corpus, quiet=True).claims["sentence"].str.contains("one person")) == {is_said}


def test_the_same_two_people_are_one_unit(talks):
    seat = talks.groupby("dialogue")["speaker"].transform(lambda names: pd.factorize(names)[0].astype(str))
    couple = (pd.factorize(talks["dialogue"])[0] % 4).astype(str)
    scored = infotalk.trends(talks.assign(participant=couple + seat), model="ngram", quiet=True)
    assert set(scored.claims["n"]) == {4}


def test_a_model_that_only_guesses_supports_no_claim(talks, tiny_model):
    few = talks.groupby("dialogue").head(14)
    claims = infotalk.trends(few, model=tiny_model()[0], quiet=True).claims.query("family != 'amount'")
    assert len(claims) > 3 and set(claims["verdict"]) == {"untested"}


@pytest.mark.parametrize("corpus, measure", [("switchboard", "lexical_cosine"), ("maptask", "coordination")])
def test_real_effects_stand(corpus, measure, shared):
    table = talk.real(corpus, np.random.default_rng(0), 60, 300)
    row = infotalk.alignment(table, **QUICK).claims.set_index("measure").loc[measure]
    assert row["verdict"] == "found" and row["low"] > 0


def test_a_peak_stands_out_and_the_highest_values_are_peaks():
    values = np.random.default_rng(0).normal(10, 1, 300)
    values[[50, 51, 52, 53, 54, 55, 56]] = 16 + np.arange(7) / 100  # each other's neighbours, which LOF passes over
    table = pd.DataFrame({"dialogue": "d", "speaker": ["A", "B"] * 150, "value": values})
    found = infotalk.peaks(table, quiet=True).utterances
    assert found["is_peak"][50:57].all() and found.query("is_peak")["value"].min() > 12.5


def words_of(table):
    return Counter(table["text"].str.split().explode().dropna())


def speakers_talk(table, arrange):
    return sorted(table.groupby(["dialogue", "speaker"])["text"].agg(lambda said: "|".join(arrange(said))))


@pytest.mark.parametrize("kind", ["words", "order", "partners", "everything"])
def test_a_surrogate_destroys_one_thing(talks, kind):
    made = infotalk.surrogate(talks, kind, seed=3)
    assert made.equals(infotalk.surrogate(talks, kind, seed=3)) and not made.equals(infotalk.surrogate(talks, kind))
    assert words_of(made).total() == pytest.approx(words_of(talks).total(), rel=0.01)
    assert (made["text"] == talks["text"]).mean() < 0.5
    assert (sorted(made["text"]) == sorted(talks["text"])) == (kind != "words")
    assert (speakers_talk(made, sorted) == speakers_talk(talks, sorted)) == (kind in ("order", "partners"))
    assert (speakers_talk(made, list) == speakers_talk(talks, list)) == (kind == "partners")
    assert made["speaker"].equals(talks["speaker"]) == (kind != "partners")


def test_an_unknown_surrogate_names_the_kinds(talks):
    with pytest.raises(infotalk.InfotalkError, match="words, order, partners, everything"):
        infotalk.surrogate(talks, "turns")


@pytest.mark.parametrize("common", [0, 0.3])
def test_an_error_that_a_whole_version_shares_is_allowed_for(common):
    rng, names = np.random.default_rng(0), pd.Index([f"d{number}" for number in range(30)])
    units, ps = Units.of(names), []
    for _ in range(300):
        versions = pd.DataFrame(
            rng.normal(size=(30, 13)) + rng.normal(size=(30, 1)) + common * rng.normal(size=13), names
        )
        ps.append(units.beyond(versions.pop(0), versions).effect.p)
    assert 0.015 < np.mean(np.array(ps) < 0.05) < 0.1

"""`--codes`: labels as people type them, their rates, and the commands that take the rates up."""

import re

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

import infotalk
from infotalk.analyses.codes.codebook import MOST_LABELS, Codebook
from infotalk.analyses.codes.spec import NEXT_CODE
from infotalk.catalogue.measures import knowing_labels, measure_words
from infotalk.stats import units
from infotalk.stats.claims import Claim
from infotalk.stats.intervals import t_effect
from infotalk.stats.screening import holm, screened


def sessions(count=16, length=40, seed=0):
    """Therapists reflect far more in good sessions. Each role has a column of codes, and there is no text."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"dialogue": np.arange(count * length) // length, "turn": np.arange(count * length)})
    table["speaker"] = np.resize(["therapist", "client"], len(table))
    table["quality"] = np.where(table["dialogue"] % 2, "good", "poor")
    reflects = rng.random(len(table)) < np.where(table["quality"] == "good", 0.5, 0.05)
    behaviour = np.where(reflects, "Reflection", rng.choice(["open question", "advice", "fact"], len(table)))
    is_therapist = table["speaker"] == "therapist"
    table["behaviour"] = pd.Series(behaviour).where(is_therapist, "n/a")
    table["stance"] = pd.Series(rng.choice(["change+", "change-", "neutral"], len(table))).mask(is_therapist)
    return table


@pytest.fixture(scope="module")
def compared():
    return infotalk.compare(sessions(), codes="behaviour,stance", by="quality", quiet=True)


def book_of(cells, name="act", **options):
    return Codebook.of(pd.Series(cells, name=name), **options)


@pytest.mark.parametrize(
    ("cells", "rates"),
    [
        (["Open question", " open  Question", "Open question"], {"Open question": "act_open_question_rate"}),
        (["change+", "change-"], {"change+": "act_change_plus_rate", "change-": "act_change_minus_rate"}),
        (["%", "qy^d", "na", "NA", ""], {"%": "act_percent_sign_rate", "qy^d": "act_qy_d_rate", "na": "act_na_rate"}),
        (["a_b", "a_b", "a b"], {"a_b": "act_a_b_2_rate", "a b": "act_a_b_rate"}),
        ([1.0, -1.0, np.nan], {"1": "act_1_rate", "-1": "act_minus_1_rate"}),
        (["提问", "Réponse"], {"提问": "act_提问_rate", "Réponse": "act_réponse_rate"}),
        (["प्रश्न", "सलाह"], {"प्रश्न": "act_प्रश्न_rate", "सलाह": "act_सलाह_rate"}),
        (["1", "1.0", "1.00", "1.10", "x"], {"1": "act_1_rate", "1.10": "act_1_10_rate", "x": "act_x_rate"}),
        (["ask", "-", " — ", "."], {"ask": "act_ask_rate"}),
        (["+", "-"], {"+": "act_plus_rate", "-": "act_minus_rate"}),
        (
            ["b; a", "a|b", "NA;a", "A + b", "b, a", "a/c"],
            {"a": "act_a_rate", "b": "act_b_rate", "a/c": "act_a_c_rate"},
        ),
        ([None, None], {}),
    ],
)
def test_each_label_gets_a_name_of_its_own(cells, rates):
    assert book_of(cells).rates == rates


def test_no_rate_takes_the_name_of_another_measure():
    assert book_of(["self"], "lexrep", taken={"lexrep_self_rate"}).rates == {"self": "lexrep_self_2_rate"}


def test_rare_labels_are_pooled_apart_from_a_label_that_is_called_other():
    book = book_of(["Other"] * 300 + ["ask"] * 200 + ["x", "y"])
    assert book.labels == ["Other", "ask", "other rare"] and book.rare == ["x", "y"]
    marks = book.marks(pd.Series(["ASK", "x", "new", "ask, y", None]))
    assert marks.fillna(-1).to_numpy().tolist() == [[0, 1, 0], [0, 0, 1], [0, 0, 1], [0, 1, 1], [-1, -1, -1]]
    assert book_of(["ask"] * 300 + ["x"]).labels == ["ask", "x"]


@pytest.mark.parametrize("seed", range(5))
def test_a_coded_row_has_exactly_one_mark_whatever_was_typed(seed):
    rng = np.random.default_rng(seed)
    cells = pd.Series(["".join(rng.choice(list("aA _^?%é"), rng.integers(4))) for _ in range(600)], name="my code")
    book = Codebook.of(cells)
    marks = book.marks(cells)
    assert marks.columns.is_unique and len(book.rates) <= MOST_LABELS + 1
    assert all(re.fullmatch(r"my_code_\w+_rate", name) for name in marks)
    assert marks.sum(axis=1, min_count=1).fillna(0).tolist() == (cells.str.strip() != "").tolist()


def test_rates_are_shares_of_the_coded_utterances(compared):
    table = sessions().query("speaker == 'therapist'")
    plain = pd.crosstab(table["dialogue"], table["behaviour"], normalize="index")
    assert compared.dialogues["behaviour_reflection_rate"].tolist() == pytest.approx(plain["Reflection"].tolist())
    speakers = compared.speakers.set_index("speaker")["behaviour_open_question_rate"]
    assert speakers["therapist"].tolist() == pytest.approx(plain["open question"].tolist())
    assert speakers["client"].isna().all()
    rates = compared.code_rates.query("by == 'behaviour' and role == 'therapist' and level == 'advice'")
    last_fifth = table[table.index % 40 >= 32]
    assert rates["share"][rates["part"].isna()].item() == pytest.approx((table["behaviour"] == "advice").mean())
    assert rates.query("part == 5")["n"].item() == (last_fifth["behaviour"] == "advice").sum()


def test_an_utterance_with_several_codes_counts_under_each():
    table = sessions()
    affirms = (table["behaviour"] != "n/a") & (table.index % 3 == 0)
    typed = table["behaviour"].mask(affirms, np.where(table.index % 2, "affirm;", "affirm | ") + table["behaviour"])
    result = infotalk.compare(table.assign(behaviour=typed), codes="behaviour", by="quality", quiet=True)
    coded = table.assign(affirms=affirms, advises=table["behaviour"] == "advice").query("speaker == 'therapist'")
    plain = coded.groupby("dialogue")[["affirms", "advises"]].mean()
    assert result.dialogues[["behaviour_affirm_rate", "behaviour_advice_rate"]].to_numpy() == pytest.approx(plain)
    overall = result.code_rates.query("role.isna() and part.isna()").set_index("level")
    assert overall.loc["affirm", ["n", "share"]].tolist() == pytest.approx([affirms.sum(), coded["affirms"].mean()])


def test_compare_tells_the_label_that_differs_and_one_claim_for_a_column_that_does_not(compared):
    claims = compared.claims.query("family == 'codes'").set_index("measure")
    assert claims["sentence"]["behaviour_reflection_rate"].startswith(
        'The share of utterances whose behaviour is "Reflection" is higher where quality is "good"'
    )
    assert claims["verdict"].filter(like="stance").tolist() == ["unclear"]
    assert compared.comparisons["measure"].str.startswith("stance").sum() == 3


def test_a_rate_is_contrasted_as_it_is_though_good_sessions_are_longer():
    table = sessions().loc[lambda rows: (rows["quality"] == "good") | (rows.index % 40 < 16)]
    claims = infotalk.compare(table, codes="behaviour", by="quality", quiet=True).claims.set_index("measure")
    claim = claims.loc["behaviour_reflection_rate"]
    assert claim["verdict"] == "found" and claim["estimate"] == pytest.approx(claim["observed"] - claim["expected"])


def test_only_its_own_result_knows_a_rate(compared):
    with knowing_labels(compared.run["details"]):
        assert measure_words("own_stance_neutral_rate").startswith('the share of utterances whose stance is "neutral"')
        assert measure_words("heart_beat_rate") is None
    assert measure_words("stance_neutral_rate") is None


def test_act_is_the_default_and_predict_takes_it_up():
    table = sessions().rename(columns={"behaviour": "act"})
    options = {"target": "quality", "permutations": 0, "quiet": True}
    assert "act_reflection_rate" in infotalk.predict(table, first="30u", **options).effects["measure"].tolist()
    assert "act_advice_rate" not in infotalk.compare(table, codes="none", by="quality", quiet=True).dialogues


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("behavior", 'no column of labels.*"behaviour"'),
        ("comment", "640 rare values"),
        ("blank", "it is empty"),
        ("mark", 'only label is "x"'),
    ],
)
def test_a_column_that_holds_no_codes_is_refused(name, message):
    table = sessions().assign(comment=lambda rows: "n" + rows.index.astype("str"), blank="n/a", text="go on")
    table["mark"] = np.resize(["x", ""], len(table))
    with pytest.raises(infotalk.InfotalkError, match=message):
        infotalk.compare(table, codes=name, by="quality", quiet=True)


def test_holm_agrees_with_statsmodels():
    p = np.random.default_rng(0).random(20) ** 4
    assert holm(p) == pytest.approx(multipletests(p, method="holm")[1])


def test_a_label_that_passes_only_a_later_step_of_holms_is_no_claim_since_its_interval_holds_0():
    tests = [units.Tested(t_effect(size, 1, np.inf), 100, df=np.inf) for size in (6, 5, 2.1)]
    claims = screened([Claim(NEXT_CODE, "act", test=test) for test in tests])
    assert [claim.test.effect.difference for claim in claims] == [6, 5]

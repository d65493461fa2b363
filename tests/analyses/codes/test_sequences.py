"""`sequences`: its counts against a crosstab, its held effects against statsmodels, and what it says."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.signal import lfilter

import infotalk
from infotalk.analyses.codes.formulas import held_slopes, held_terms
from infotalk.page.anonymous import Aliases, anonymous_record, anonymous_tables
from infotalk.report import contents

COUNSELLING = Path(__file__).parents[3] / "examples" / "coded" / "counselling.csv"


def sequences(table, **options):
    return infotalk.sequences(table, quiet=True, language="en", **options)


def talk(rng, count=12, length=24):
    """Two roles take turns. After `ask` the reply is mostly `agree`, is longer, and comes 0.5 s later."""
    n = count * length
    table = pd.DataFrame({"dialogue": np.arange(n) // length, "speaker": np.resize(["host", "guest"], n)})
    acts = ["tell"]
    for _ in range(n - 1):
        acts.append("agree" if acts[-1] == "ask" and rng.random() < 0.7 else rng.choice(["ask", "tell", "agree"]))
    is_answer = pd.Series(acts).shift() == "ask"
    n_words = rng.integers(1, 5, n) + 2 * is_answer
    end = (2 + 0.5 * is_answer + rng.uniform(0, 0.4, n)).cumsum()
    texts = [" ".join(rng.choice(["mill", "lake", "up", "left", "stop", "there"], size)) for size in n_words]
    return table.assign(act=acts, text=texts, start=end - 1.9, end=end)


@pytest.fixture(scope="module")
def counselling():
    return sequences(COUNSELLING, codes="behaviour,stance")


@pytest.mark.parametrize("seed", range(3))
def test_counts_are_a_crosstab_of_the_changes_of_speaker(seed):
    rng = np.random.default_rng(seed)
    table = talk(rng).assign(speaker=lambda rows: rng.choice(["a", "b", "c"], len(rows)))
    table["act"] = table["act"].mask(rng.random(len(table)) < 0.2)
    after = table.groupby("dialogue").shift(-1)
    changes = after["speaker"] != table["speaker"]
    plain = pd.crosstab(table["act"][changes], after["act"][changes])
    transitions = sequences(table).transitions.set_index(["first", "then"])
    assert transitions["n"].unstack().loc[plain.index, plain.columns].to_numpy().tolist() == plain.to_numpy().tolist()
    assert transitions["share"].groupby("first").sum().tolist() == pytest.approx([1, 1, 1])


def test_the_regression_agrees_with_statsmodels():
    rng = np.random.default_rng(0)
    sizes = {"stratum": 30, "role": 2, "kind": 4, "label": 2}
    rows = pd.DataFrame({name: rng.integers(size, size=400) for name, size in sizes.items()})
    rows["line"] = rng.normal(size=400) + rows["label"]
    rows["y"] = rows.sum(axis=1) + rng.normal(size=400)
    terms = held_terms(
        rows["role"].to_numpy(), categories=[rows["kind"].to_numpy()], lines=[rows["line"].to_numpy()], fewest=1
    )
    strata = rows["stratum"].to_numpy()
    labels, outcomes = rows[["label"]].to_numpy(float), rows[["y"]].to_numpy()
    slopes = held_slopes(
        labels, outcomes, strata=strata, terms=terms, units=strata // 3, roles=strata % 2, places=rows.index.to_numpy()
    )
    fit = smf.ols("y ~ label + C(stratum) + C(role) * (C(kind) + line)", rows).fit()
    assert slopes.coefficients.item() == pytest.approx(fit.params["label"], rel=1e-6)


@pytest.mark.filterwarnings("ignore:The design matrix is rank")
def test_the_held_effects_agree_with_the_documented_model_in_statsmodels():
    """Each dialogue is one stretch, and all are equally long, so one term for each position holds every place."""
    table = talk(np.random.default_rng(1), count=30)
    claims = sequences(table).claims.set_index(["measure", "level_a", "level_b"], drop=False)
    table = table.assign(n_words=table["text"].str.count(" ") + 1, place=table.groupby("dialogue").cumcount())
    back = {lag: table.groupby("dialogue").shift(lag) for lag in (1, 2, 3)}
    rows = table.assign(
        asked=(back[1]["act"] == "ask") * 1.0,
        agrees=(table["act"] == "agree") * 1.0,
        first_length=back[1]["n_words"],
        own_code=back[2]["act"].fillna("none"),
        partners_code=back[3]["act"].fillna("none"),
        own_length=back[2]["n_words"].fillna(0),
    ).query("place > 0")
    held = "C(dialogue):speaker + C(place) + speaker:(C(first_length) + own_code + partners_code)"
    of_code = smf.ols(f"agrees ~ asked + {held}", rows).fit().params["asked"]
    of_length = smf.ols(f"n_words ~ asked + {held} + speaker:own_length", rows).fit().params["asked"]
    next_code = claims.loc["act", "ask", "agree"]
    assert next_code["estimate"] == pytest.approx(of_code, rel=1e-4)
    assert next_code["observed"] == pytest.approx(rows.query("asked == 1")["agrees"].mean())
    length = claims[(claims["measure"] == "n_words") & (claims["level_a"] == "ask")]
    assert length["estimate"].item() == pytest.approx(of_length, rel=1e-4)


def test_a_planted_delay_is_recovered_and_information_is_tested_only_with_a_model():
    table = talk(np.random.default_rng(2))
    claims = sequences(table).claims
    delay = claims.query("measure == 'floor_transfer_offset' and level_a == 'ask'").iloc[0]
    assert delay["low"] < 0.5 < delay["high"] and delay["observed"] == pytest.approx(0.8, abs=0.05)
    assert delay["sentence"].startswith('The reply that follows "ask" is later than the reply to other codes, by 0.5')
    assert "h_alone" not in set(claims["measure"]) and "h_alone" in set(
        sequences(table, model="ngram").claims["measure"]
    )


def test_a_column_for_each_role_follows_the_other(counselling):
    assert set(counselling.transitions["by"]) == {"behaviour -> stance", "stance -> behaviour"}
    claims = counselling.claims.query("claim == 'next_code'")
    assert claims.query("by == 'stance -> behaviour'")["verdict"].tolist() == ["unclear"]
    claim = claims.query("level_a == 'reflection' and level_b == 'change talk'").iloc[0]
    assert claim["sentence"].startswith('The code "change talk" follows a partner\'s "reflection" more often')
    cell = counselling.transitions.set_index(["first", "then"]).loc["reflection", "change talk"]
    assert (cell["share"], cell["expected"]) == (claim["observed"], claim["expected"])


@pytest.mark.parametrize("filler", ["-", "none", "0"])
def test_a_column_for_each_role_is_followed_whatever_fills_the_other_roles_rows(counselling, filler):
    result = sequences(pd.read_csv(COUNSELLING).fillna(filler), codes="behaviour,stance")
    filled, empty = (
        own.claims.query("level_a == 'reflection' and level_b == 'change talk'").iloc[0]
        for own in (result, counselling)
    )
    assert (filled["verdict"], filled["estimate"]) == ("found", pytest.approx(empty["estimate"], abs=0.01))
    assert set(result.claims.query("claim == 'next_code'")["by"]) == {"behaviour -> stance", "stance -> behaviour"}


def test_columns_of_0_and_1_follow_each_other():
    table = talk(np.random.default_rng(7))
    table = table.join(pd.get_dummies(table.pop("act"), dtype=int))
    claim = sequences(table, codes="ask,agree").claims.query("by == 'ask -> agree'").iloc[0]
    assert (claim["level_a"], claim["level_b"], claim["verdict"]) == ("1", "1", "found")


def test_an_utterance_with_several_codes_is_counted_under_each():
    table = talk(np.random.default_rng(8))
    jokes = table.index % 5 == 0
    transitions = sequences(table.assign(act=table["act"] + np.where(jokes, "; joke", ""))).transitions
    after_jokes = table.groupby("dialogue")["act"].shift(-1)[jokes].dropna()
    cell = transitions.set_index(["first", "then"]).loc["joke", "agree"]
    assert [cell["n"], cell["share"]] == pytest.approx(
        [(after_jokes == "agree").sum(), (after_jokes == "agree").mean()]
    )


def test_drift_that_both_speakers_share_is_not_found_though_the_regression_shows_it():
    rng = np.random.default_rng(9)
    n = 30_000
    leaning = lfilter([1], [1, -0.98], rng.normal(0, 0.3, n))
    table = pd.DataFrame({"dialogue": np.arange(n) // 150, "speaker": np.resize(["a", "b"], n)})
    claim = sequences(table.assign(act=np.where(rng.logistic(size=n) < leaning, "up", "down"))).claims.iloc[0]
    assert claim["low"] > 0 and claim["p"] > 0.05


def test_without_text_no_label_is_left_and_each_keeps_one_alias(counselling):
    aliases = Aliases(counselling.utterances, counselling.run["details"])
    tables, record = anonymous_tables(counselling.tables, aliases), anonymous_record(counselling.run)
    lines = " ".join(line.text for line in contents.findings(tables, record)["sequences"])
    change, reflection = aliases.known["stance"]["change talk"], aliases.known["behaviour"]["reflection"]
    assert f'The code "{change}" follows a partner\'s "{reflection}" more often' in lines
    shown = [lines, *tables["dialogues"], str(record["measures"]), tables["transitions"].to_string()]
    assert "reflection" not in " ".join(shown) and f"behaviour_{reflection[-1]}_rate" in tables["dialogues"]


def test_many_labels_that_all_matter_make_few_claims():
    rng = np.random.default_rng(3)
    table = talk(rng, count=30, length=100).drop(columns=["start", "end"])
    result = sequences(table.assign(act=rng.choice([1, 2], len(table)).cumsum() % 25))
    assert len(result.transitions) == 25 * 25
    assert result.claims.query("claim == 'next_code'")["verdict"].tolist() == ["found"] * 12


@pytest.mark.parametrize("n_uncoded", [0, 8])
def test_one_coded_conversation_gets_claims_about_itself(n_uncoded):
    table = talk(np.random.default_rng(4), count=1 + n_uncoded, length=400)
    claims = sequences(table.assign(act=table["act"].where(table["dialogue"] == n_uncoded))).claims
    claim = claims.query("level_a == 'ask' and level_b == 'agree'").iloc[0]
    assert (claim["verdict"], claim["holds_for"]) == ("found", "these dialogues")


def test_a_mark_of_turns_is_a_code(counselling):
    result = sequences(COUNSELLING, codes="is_question")
    assert result.claims.query("claim == 'next_value' and level_a == 'question'")["estimate"].item() > 1
    assert (
        result.speakers["question_rate"][::2].tolist() == counselling.speakers["behaviour_question_rate"][::2].tolist()
    )


def test_codes_that_only_tell_the_role_are_not_tested():
    table = talk(np.random.default_rng(5))
    result = sequences(table.assign(act=table["speaker"] + " move"))
    assert set(result.claims["verdict"]) == {"untested"} and result.transitions["expected"].isna().all()


def test_without_codes_or_a_partner_the_error_says_what_to_give():
    table = talk(np.random.default_rng(6))
    with pytest.raises(infotalk.InfotalkError, match="your own labels"):
        sequences(table.drop(columns="act"))
    with pytest.raises(infotalk.InfotalkError, match="two speakers"):
        sequences(table.assign(speaker="host"))


@pytest.mark.slow
def test_yes_no_questions_of_the_map_task_are_answered(shared, tmp_path):
    result = sequences(shared / "data" / "maptask" / "moves.csv", output=tmp_path)
    for reply in ("reply_y", "reply_n"):
        assert f'The code "{reply}" follows a partner\'s "query_yn" more often' in " ".join(result.findings())
    assert (tmp_path / "figures" / "transitions.png").exists()

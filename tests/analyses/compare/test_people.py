"""`compare` on people: one role's own values, one overall test, and the split of the variance."""

import numpy as np
import pandas as pd
import pytest
from battery import people
from paired import chat
from scipy import stats
from statsmodels.stats.oneway import anova_oneway

import infotalk
from infotalk.analyses.compare.formulas import between_cells
from infotalk.catalogue.measures import measure_name
from infotalk.errors import InfotalkError
from infotalk.stats.compare import Rows
from infotalk.stats.units import Units


@pytest.fixture(scope="module")
def clinic():
    """Five doctors with four consultations each. The doctors' values differ, and their patients' make up for it."""
    table, rng = chat(20, (20, 24)), np.random.default_rng(0)
    doctor, is_doctor = pd.factorize(table["dialogue"])[0] % 5, table["speaker"] == "A"
    return table.assign(
        speaker=np.where(is_doctor, "Doctor", "Patient"),
        doctor=[f"dr{number}" for number in doctor],
        value=rng.normal(size=len(table)) + np.where(is_doctor, 0.5, -0.5) * doctor,
    )


def brown_forsythe(groups):
    """Its `pvalue2` has the degrees of freedom of the original paper."""
    return anova_oneway(groups, use_var="bf")


def anova(clinic, role):
    means = clinic[clinic["speaker"] == role].groupby(["doctor", "dialogue"])["value"].mean()
    return brown_forsythe([one for _, one in means.groupby("doctor")])


def test_a_column_named_after_a_role_gets_one_test_of_that_roles_values(clinic):
    result = infotalk.compare(clinic, by="doctor", measures="value")
    (row,), expected = result.comparisons.itertuples(), anova(clinic, "Doctor")
    assert (row.role, row.contrast, row.p) == ("Doctor", "doctor: overall", pytest.approx(expected.pvalue2))
    assert row.estimate == pytest.approx((expected.statistic - 1) / (expected.statistic + 3))  # ICC(1) in groups of 4
    assert "value in the role Doctor differs from one doctor to another" in " ".join(result.findings())
    assert len(result.group_means) == 5 and result.plot("group_means").axes


def test_the_participants_show_whose_column_it_is_and_another_role_can_be_asked_for(clinic):
    named = clinic.assign(participant=clinic["doctor"].where(clinic["speaker"] == "Doctor", clinic["dialogue"]))
    for asked, role in ((None, "Doctor"), ("Patient", "Patient")):
        found = infotalk.compare(named.rename(columns={"doctor": "who"}), by="who", measures="value", of_role=asked)
        assert found.comparisons[["role", "p"]].to_numpy().tolist() == [
            [role, pytest.approx(anova(clinic, role).pvalue2)]
        ]


def test_a_column_that_sorts_doctors_into_kinds_keeps_the_doctors_as_units(clinic):
    named = clinic.assign(participant=clinic["doctor"].where(clinic["speaker"] == "Doctor", clinic["dialogue"]))
    found = infotalk.compare(named.assign(doctor=clinic["doctor"] < "dr2"), by="doctor", measures="value")
    assert found.comparisons["df"].item() < 3.01 and found.comparisons["role"].item() == "Doctor"


@pytest.mark.slow
def test_a_share_of_talk_is_one_roles_and_is_never_averaged_with_the_partners(clinic):
    measured = infotalk.alignment(clinic.assign(site=clinic["doctor"] < "dr2"), tagger="none", draws=0, language="en")
    result = infotalk.compare(measured, by="doctor", measures="talk_share")
    assert f"{measure_name('talk_share')} in the role Doctor" in " ".join(result.findings())
    own = result.group_means.set_index("level")["mean"]
    shares = measured.speakers.query("role == 'Doctor'").groupby("doctor")["talk_share"].mean()
    assert own.to_dict() == pytest.approx(shares.to_dict())
    assert "talk_share" not in set(infotalk.compare(measured, by="site").claims.dropna(subset="by")["measure"])


def test_patients_who_see_every_doctor_are_blocks_as_in_a_two_way_analysis():
    y = np.random.default_rng(1).normal(size=(4, 6)) + np.arange(6) + np.arange(4)[:, None] / 2
    doctor, patient = np.divmod(np.arange(24), 6)
    units = Units.of(pd.RangeIndex(24), pd.Series(patient))
    left = y - y.mean(axis=0) - y.mean(axis=1, keepdims=True) + y.mean()
    f = 6 * y.mean(axis=1).var(ddof=1) / ((left**2).sum() / 15)
    effect = between_cells(Rows(y.ravel(), doctor, np.arange(24), doctor), units).effect
    squares = (left**2).sum(axis=1)
    df = 15 / 4 * squares.sum() ** 2 / (squares @ squares)  # Satterthwaite's
    assert (effect.p, effect.difference) == pytest.approx((stats.f.sf(f, 3, df), (f - 1) / (f + 5)))


def test_a_doctor_with_few_and_noisy_values_does_not_stand_out():
    groups = [np.array([-2.0, 3, 5]), *(np.linspace(-1, 1, size) for size in (12, 16))]
    doctor, units = np.repeat(np.arange(3), [3, 12, 16]), Units.of(pd.RangeIndex(31))
    p = between_cells(Rows(np.concatenate(groups), doctor, np.arange(31), doctor), units).effect.p
    assert stats.f_oneway(*groups).pvalue < 0.05 < p == pytest.approx(brown_forsythe(groups).pvalue2)


def test_the_doctors_that_a_column_names_are_the_units_of_the_other_contrasts(clinic):
    table = clinic.assign(site=clinic["doctor"] < "dr2").rename(columns={"doctor": "doctor_id"})
    result = infotalk.compare(table, by="doctor_id,site", measures="value", of_role="Doctor")
    found = result.comparisons.set_index("by")
    assert found.loc["doctor_id", "p"] == pytest.approx(anova(clinic, "Doctor").pvalue2)
    assert found.loc["site", "df"] < 3.01  # five doctors, not twenty consultations
    assert "But for the doctor_id, each dialogue is taken" in result.findings()[-1]


def test_doctors_with_one_consultation_each_are_told_what_is_lacking(clinic):
    first = clinic[clinic["dialogue"].isin(clinic["dialogue"].unique()[:5])]
    said = infotalk.compare(first, by="doctor", measures="value").findings()
    assert "since too few of them have several dialogues" in said[-2]


def test_the_role_of_similarity_does_not_choose_whose_values_are_contrasted(clinic):
    found = infotalk.compare(clinic, by="role", measures="value", role="Doctor").comparisons
    assert found["contrast"].tolist() == ["role: Doctor - Patient"]


def test_the_split_recovers_the_variances_that_were_put_in():
    result = people.quads(np.random.default_rng(0), speaker=2, partner=1.2, count=300)
    total = 4 + 1.44 + 0.49 + 0.25 + 0.49
    shares = result.variance.set_index("part")["share"].to_dict()
    assert shares == pytest.approx({"speaker": 4 / total, "partner": 1.44 / total, "pair": 0}, abs=0.08)
    assert result.plot("variance").axes


def test_doctors_with_their_own_patients_have_a_split_for_each_role_and_no_pair():
    rng, doctor = np.random.default_rng(0), np.arange(200) % 40
    rows = pd.DataFrame({"dialogue": np.arange(200), "value": rng.normal(size=40)[doctor] + rng.normal(size=200)})
    table = pd.concat(
        [
            rows.assign(speaker="doctor", participant=doctor),
            rows.assign(speaker="patient", participant=100 + rows.index, value=rng.normal(size=200)),
        ]
    )
    result = infotalk.compare(table, by="participant", measures="value")
    found = result.claims.query("measure == 'value'").set_index(["role", "label"])["verdict"] == "found"
    assert found.to_dict() == {("doctor", "speaker"): True, ("patient", "partner"): False}
    assert "No pair's own part" in result.findings()[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "doctor", "of_role": "nurse"}, "no speaker's role. There are: Doctor, Patient"),
        ({"by": "role", "of_role": "Doctor"}, "nothing to contrast"),
        ({"by": "participant"}, "participant column"),
    ],
)
def test_what_cannot_be_asked_is_explained(clinic, options, message):
    with pytest.raises(InfotalkError, match=message):
        infotalk.compare(clinic, **options)

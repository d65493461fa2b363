"""Which speakers' labels are taken for people."""

from itertools import combinations

import pandas as pd
import pytest

import infotalk

NAMES = [f"name{letter * 2}" for letter in "abcdefghijklmnop"]


def corpus(casts):
    rows = [
        (f"d{number}", speaker, f"line {line} of {number}")
        for number, cast in enumerate(casts)
        for line, speaker in enumerate([*cast, *cast])
    ]
    return pd.DataFrame(rows, columns=["dialogue", "speaker", "text"])


def people(result):
    return set(result.utterances.get("participant", pd.Series()).dropna())


def pairs_of(labels):
    return list(zip(labels[::2], labels[1::2], strict=True))


@pytest.mark.parametrize(
    "casts",
    [
        ["AB"] * 6,
        ["gf"] * 2,
        ["DP"] * 8 + ["DPN"] * 2,
        ["甲乙"] * 6,
        [("Arzt", "Patientin")] * 6 + [("Arzt", "Patientin", "Pfleger")] * 2,
        [(a, b) for a in ("Arzt", "Ärztin") for b in ("Patient", "Patientin")] * 2,
        [(a, b) for a in ("Entrevistador", "Entrevistadora") for b in ("Entrevistado", "Entrevistada")] * 2,
        [("Médecin", "Patient"), ("Médecin", "Patiente")] * 4,
        [("Kind", "Mutter")] * 5 + [("Kind", "Vater")] * 3,
        [("医生", "患者")] * 5 + [("护士", "患者")] * 3,
        [("GP", "Patient"), ("Dr", "Pt"), ("buyer", "seller")] * 3,
        [("Locuteur 1", "Locuteur 2"), ("Sprecher 1", "Sprecher 2")] * 3,
        [("lääkäri", "potilas")] * 6 + [("lääkäri", "potilas", "hoitaja")] * 2,
        [("CHI", "MOT")] * 5 + [("CHI", "FAT")] * 3,
        [("doctor", "patient")] * 4 + [("teacher", "student")] * 4,
        [("P1", "P2")] * 6 + [("P1", "P2", "P3")] * 3,
        [[f"Sprecher {n}" for n in range(1, size)] for size in (3, 3, 3, 4, 4, 5, 6, 6)],
        [("SPEAKER_00", "SPEAKER_01")] * 3 + [("Speaker A", "Speaker B")] * 3 + [("1", "2")] * 3,
        [("SPEAKER_00", "SPEAKER_01")] * 6 + [("SPEAKER_00", "SPEAKER_02")] * 2,
        [("Entrevistadora", name) for name in NAMES],
        pairs_of(NAMES),
    ],
)
def test_roles_placeholders_and_names_that_do_not_recur_give_no_participants(casts):
    assert "participant" not in infotalk.read(corpus(casts)).utterances


@pytest.mark.parametrize(
    "casts, roles",
    [
        (pairs_of(NAMES) * 3, ()),
        (pairs_of(NAMES[:4]) * 6, ()),
        (list(combinations(NAMES[:3], 2)) * 2, ()),
        (list(combinations(["P1", "P2", "P3", "P4"], 2)), ()),
        (pairs_of([f"P{n}{side}" for n in range(6) for side in "AB"]) * 5, ()),
        (pairs_of([f"pair{n}_{side}" for n in range(6) for side in "12"]) * 5, ()),
        (pairs_of([f"{team}_{side}" for team in ("red", "blue", "green") for side in "12"]) * 5, ()),
        (pairs_of([str(n) for n in range(1, 13)]) * 5, ()),
        (pairs_of("ABCDEFGHIJ") * 5, ()),
        ([("Entrevistadora", name) for name in NAMES[:5]] * 3, ["Entrevistadora"]),
        ([("Host", "Ben", name) for name in NAMES[:5]] * 3, ["Host", "Ben"]),
        ([(NAMES[number % 2], "patient") for number in range(10)], ["patient"]),
        ([("Dr. North", name) for name in NAMES[1:]] + [("Dr. South", NAMES[0])], ()),
    ],
)
def test_names_that_recur_are_people(casts, roles):
    result = infotalk.read(corpus(casts))
    assert people(result) == {label for cast in casts for label in cast} - set(roles)
    assert "each name is taken for one person" in " ".join(result.findings())
    assert "role" not in result.utterances and people(infotalk.read(result)) == people(result)


def test_the_user_can_say_otherwise(tmp_path):
    named, lettered = corpus(pairs_of(NAMES) * 2), corpus(["AB"] * 3)
    for name, rows in lettered.groupby("dialogue"):
        (tmp_path / f"{name}.txt").write_text("\n".join(rows["speaker"] + ": " + rows["text"]))
    for source in (lettered, tmp_path, infotalk.read(lettered)):
        assert people(infotalk.read(source, columns={"participant": "speaker"})) == {"A", "B"}
    for source in (named, infotalk.read(named)):
        declined = infotalk.read(source, columns={"participant": ""})
        assert not people(declined) and not people(infotalk.read(declined))


def test_a_chain_recognises_the_people_that_a_fresh_run_does():
    first, second = corpus(pairs_of(NAMES[:6]) * 2), corpus(pairs_of(NAMES[6:12]))
    second["dialogue"] += " again"
    joined = infotalk.read([infotalk.read(first), infotalk.read(second)])
    assert people(joined) == people(infotalk.read([first, second])) == set(NAMES[:12])
    sheet = pd.DataFrame({"speaker": NAMES[:1], "participant": ["given"]})
    for source in (first, infotalk.read(first)):
        result = infotalk.read(source, metadata=sheet)
        assert people(result) == {"given"} and "taken for one person" not in " ".join(result.findings())

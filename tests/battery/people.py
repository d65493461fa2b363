"""The battery's cases for roles, teams and people."""

import numpy as np
import pandas as pd

import infotalk
from battery import talk

QUIET = {"quiet": True, "language": "en"}
OF_SHARES = "share share_change dominance"


def taking_turns(rng, speakers="AB", turns=(8, 25), count=60, longer=lambda table: 1):
    """A opens, and then all speak in a fixed order. Turns have real lengths, times `longer`."""
    sizes = rng.integers(*turns, count)
    table = pd.DataFrame({"dialogue": np.repeat(np.arange(count), sizes)})
    place = table.groupby("dialogue").cumcount()
    table = table.assign(speaker=np.array(list(speakers))[place % len(speakers)], into=place / np.repeat(sizes, sizes))
    real = talk.real("switchboard", rng, 8)["text"].str.split()
    lengths, words = rng.choice(real.str.len(), len(table)) * longer(table), real.explode().to_numpy(object)
    texts = [" ".join(rng.choice(words, n)) for n in np.ceil(lengths).astype(int)]
    return table.assign(text=texts, value=rng.lognormal(0, 0.3, len(table)), topic="all")


def shares(table):
    return infotalk.trends(table, value="value", **QUIET)


def whole_rounds(rng):
    """Everybody has as many turns, so no role has more of the words."""
    table = taking_turns(rng, "ABC", (12, 31))
    size = table.groupby("dialogue")["speaker"].transform("size")
    return shares(table[table.groupby("dialogue").cumcount() < size // 3 * 3])


def relabelled(rng):
    """Real meetings, in which the roles are dealt out at random."""
    table = talk.real("ami", rng, 40, 150)
    roles = table.groupby("dialogue")["speaker"].transform(lambda own: rng.permutation(4)[pd.factorize(own)[0]])
    return shares(table.assign(speaker=roles.astype(str), value=rng.lognormal(0, 0.3, len(table))))


def clinic(rng, doctors=0.0, count=56):
    """Seven doctors, some busier than others, see twelve patients who recur. Patients differ in their own and in the
    doctor's values; `doctors` is the SD of the doctors' own."""
    doctor, patient = rng.choice(7, count, p=np.arange(3, 10) / 42), rng.integers(12, size=count)
    table = talk.series(rng, count=count, size=20).drop(columns="topic")
    number, is_doctor = table.index // 20, table["speaker"] == "A"
    effect = rng.normal(0, 0.1, 12)[patient[number]] + is_doctor * rng.normal(0, doctors, 7)[doctor[number]]
    table = table.assign(
        speaker=np.where(is_doctor, "doctor", "patient"),
        participant=np.where(is_doctor, doctor[number], 10 + patient[number]),
        doctor=doctor[number],
        value=table["value"] + effect,
    )
    return infotalk.compare(table, by="doctor", measures="value", **QUIET)


def without_amounts(result):
    """Amounts that really differ are no part of a null."""
    result.tables.held["claims"] = result.claims.query("family != 'amount'")
    return result


def rare_and_brief(rng):
    """Like doctors, of whom the rarest have the shortest consultations, and so the noisiest means."""
    doctor = np.repeat(np.arange(7), [3, 4, 5, 7, 9, 12, 16])
    table = talk.series(rng, count=len(doctor), size=90).drop(columns="topic")
    table = table.assign(A=doctor[table.index // 90])
    table = table[table["place"] <= 10 * 1.44 ** table["A"]]
    return without_amounts(infotalk.compare(table, by="A", measures="value", **QUIET))


def quads(rng, speaker=0.0, partner=0.0, pair=0.0, count=24):
    """Groups of four, whose pairs meet twice. A whole group shares a level, and so do both sides of a dialogue."""
    rows = [
        (f"{group}-{a}{b}-{turn}", group, role, 4 * group + own, 4 * group + other)
        for group in range(count)
        for a, b in ((0, 1), (2, 3), (0, 2), (1, 3))
        for turn in range(2)
        for role, own, other in (("AB"[turn], a, b), ("BA"[turn], b, a))
    ]
    table = pd.DataFrame(rows, columns=["dialogue", "group", "speaker", "participant", "other"])

    def effect(sd, *keys):
        codes = table.groupby(list(keys)).ngroup()
        return rng.normal(0, sd, len(table))[codes]

    value = effect(0.7, "group") + effect(0.5, "dialogue") + rng.exponential(0.7, len(table))
    value += effect(speaker, "participant") + effect(partner, "other") + effect(pair, "participant", "other")
    return infotalk.compare(table.assign(value=value), by="participant", measures="value", **QUIET)


def lengths_by_doctor(rng):
    """Random words, in consultations whose lengths differ by doctor."""
    table = talk.salad(talk.real("maptask", rng, 30, 120), rng).drop(columns="pos")
    doctor = pd.factorize(table["dialogue"])[0] % 5
    table = table.assign(g=doctor)[table.groupby("dialogue").cumcount() < 50 + 15 * doctor]
    return without_amounts(infotalk.compare(table, by="g", tagger="none", draws=0, **QUIET))


def by_role(rng, slopes):
    return infotalk.trends(talk.series(rng, lambda rows: rows["speaker"].map(slopes) * np.log(rows["place"])), **QUIET)


def role_takes_over(table):
    return np.where(table["speaker"] == "A", 1 + 4 * table["into"], 1)


# A name, the claims, the run, and for a slow case its share of the runs.
NULLS = (
    ("short dialogues that one role always opens", "share_change", lambda rng: shares(taking_turns(rng, count=150))),
    ("three speakers in a fixed order", OF_SHARES, whole_rounds, 1),
    ("real meetings, with roles dealt at random", "share share_change role_trend role_trend_gap", relabelled, 1),
    ("both roles fall alike", "role_trend_gap", lambda rng: by_role(rng, {"A": -0.3, "B": -0.3})),
    ("roles that stay level", "role_trend", lambda rng: by_role(rng, {"A": 0, "B": 0}), 1),
    ("like doctors, whose patients recur and differ", "people", clinic),
    ("like doctors, the rarest with the shortest talks", "people", rare_and_brief, 1),
    ("random words, at lengths that differ by doctor", "people", lengths_by_doctor, 0.25),
    ("like people, in groups that differ", "variance", quads),
)
PLANTS = (
    (
        "one of three takes over",
        OF_SHARES,
        lambda rng: shares(taking_turns(rng, "ABC", (30, 60), 30, role_takes_over)),
    ),
    ("one role rises, the other falls", "role_trend role_trend_gap", lambda rng: by_role(rng, {"A": 0.3, "B": -0.3})),
    ("doctors who differ", "people", lambda rng: clinic(rng, 0.2)),
    (
        "speakers, partners and pairs who differ",
        "variance:speaker variance:partner variance:pair",
        lambda rng: quads(rng, 1, 1, 1, count=150),
        1,
    ),
)

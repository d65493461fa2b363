"""How much the previous utterance helps, how much of that any utterance would give, and at switches."""

import pandas as pd

from infotalk.report.sections import Details
from infotalk.report.wording import counted, interval, p_value
from infotalk.store.tables import Tables


def _control(row: pd.Series) -> str:
    sentence = (
        f"On a sample of {counted(row['n_tokens'], 'token')}, the real context gives {row['observed']:.2f} bits and "
        f"an utterance from another dialogue {row['control_mean']:.2f}"
    )
    if pd.isna(row["p"]):
        return f"{sentence}; the sample is too small to test the difference."
    if row["p"] >= 0.05:
        verdict = "which is no more than chance: the gain may come from having any words before, not these words"
    elif row["difference"] > 0:
        verdict = "and only that part is due to the real context"
    else:
        verdict = "so the real context helps less than an unrelated one"
    test = f"{interval(row['low'], row['high'])}, {p_value(row['p'])}"
    return f"{sentence}. The difference is {row['difference']:.2f} ({test}), {verdict}."


def _cell(row: pd.Series) -> str:
    if not row["n"]:
        return "not measured"
    return f"{row['ig_adjusted']:+.2f}" + ("" if pd.isna(row["low"]) else f" ({interval(row['low'], row['high'])})")


def findings(tables: Tables, details: Details) -> list[str]:
    tokens = tables["tokens"]
    first = tokens.loc[tokens["token_index"] == 1, "ig"]
    lines = [
        f"Seeing the previous utterance lowers the uncertainty of {details['gain']['model']['name']} by "
        f"{tokens['ig'].mean():.2f} bits a token on average; the gain at first tokens is {first.mean():.2f} "
        f"({counted(len(first), 'pair')} of utterances)."
    ]
    if "gain_control" in tables:
        lines[0] += " " + _control(tables["gain_control"].iloc[0])  # the gain is never told without it
    if "switches" in tables:
        cells = tables["switches"].set_index(["tokens", "switch_in_context", "switch_at_token"])
        for place, where in (("first", "at an utterance's start"), ("later", "within an utterance")):
            switched, stayed = (_cell(cells.loc[place, False, switch]) for switch in (True, False))
            lines.append(
                f"After a context with no switch, adjusted gain {where} is {switched} where the language switches, "
                f"and {stayed} where it does not."
            )
    return lines

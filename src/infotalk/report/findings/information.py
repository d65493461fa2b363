"""How much information the talk carries, and how much of it the context explains."""

import pandas as pd

from infotalk.report.sections import Details
from infotalk.report.wording import counted, interval
from infotalk.store.tables import Tables

_TOO_MANY_UNKNOWN = 0.2


def _mean(values: pd.Series) -> str:
    """The mean of dialogues' means, with a t interval over dialogues."""
    from scipy.special import stdtrit

    values = values.dropna()
    if len(values) < 3:
        return f"{values.mean():.2f}"
    half = stdtrit(len(values) - 1, 0.975) * values.sem()
    return f"{values.mean():.2f} ({interval(values.mean() - half, values.mean() + half)})"


def findings(tables: Tables, details: Details) -> list[str]:
    about, utterances = details["information"], tables["utterances"]
    model, unit = about["model"], f"bits a {about['per']}"
    means = utterances.groupby("dialogue")[["h_alone", "h_context", "mi"]].mean()
    name = model["name"] + (", cross-fitted on this corpus" if model.get("cross_fitted") else "")
    scored = f"{counted(utterances['h_alone'].count(), 'utterance')} scored with {name}."
    where = "In the average dialogue" if len(means) > 1 else "On average"
    lines = [f"{scored} {where}, an utterance by itself carries {_mean(means['h_alone'])} {unit}."]
    if means["mi"].notna().any():
        lines[0] += f" After the dialogue so far it carries {_mean(means['h_context'])}."
        lines.append(
            f"The context saves {_mean(means['mi'])} {unit}. That includes whatever the model gains from getting "
            "used to transcripts as such, so it is more than this dialogue's own contribution."
        )
    if (about["oov_rate"] or 0) > _TOO_MANY_UNKNOWN:
        lines[0] += " That says little: the model was trained on too little of this kind of talk to know its words."
    if about["oov_rate"]:
        lines.append(f"{about['oov_rate']:.1%} of the tokens are unknown to the model, and are all scored as one word.")
    return lines

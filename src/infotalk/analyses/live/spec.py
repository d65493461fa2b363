"""Following a conversation while it runs."""

from dataclasses import dataclass

from infotalk.analyses.information.spec import ModelOptions
from infotalk.catalogue.declarations import Command
from infotalk.options.context import ContextOptions
from infotalk.options.declare import FLAG, Options, assignments, option, text
from infotalk.options.running import DeviceOptions


@dataclass(frozen=True)
class LiveOptions(Options):
    """Live"""

    predictor: str | None = option(
        None,
        text("DIR"),
        "The folder of a predictor that the command predict saved. It forecasts the outcome after each utterance, and "
        "its language model becomes the default.",
    )
    known: tuple[tuple[str, str], ...] = option(
        (),
        assignments("COL=VALUE"),
        "This conversation's values for any covariates, and any measures of your own, that the predictor was fitted "
        "with.",
    )
    language: str | None = option(
        None,
        text("CODE"),
        "The language of the talk, which decides the function words that the measure coordination counts.",
    )
    keep_markup: bool = option(False, FLAG, "Keep transcription markup, such as [laughter], in the text.")


LIVE = Command(
    name="live",
    summary="Measure conversations as they happen. Each utterance is read and answered as a line of JSON.",
    streams=True,
    options=(LiveOptions, ModelOptions, ContextOptions, DeviceOptions),
    without=("finetune", "allow_seen"),
    main=("predictor", "model", "known", "language"),
)

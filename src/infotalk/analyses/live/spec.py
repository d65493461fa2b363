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
        None, text("DIR"), "A predictor that predict saved, for a forecast. Its model is then the default --model."
    )
    known: tuple[tuple[str, str], ...] = option(
        (), assignments("COL=VALUE"), "The covariates and own measures that the predictor was fitted with."
    )
    language: str | None = option(None, text("CODE"), "The language, whose function words coordination counts.")
    keep_markup: bool = option(False, FLAG, "Leave transcription markup, such as [laughter], in the text.")


LIVE = Command(
    name="live",
    summary="Follow conversations as they run: a JSON line in for each utterance, a JSON line out.",
    streams=True,
    options=(LiveOptions, ModelOptions, ContextOptions, DeviceOptions),
    without=("finetune", "allow_seen"),
    main=("predictor", "model", "known", "language"),
)

"""Following a conversation while it runs."""

from dataclasses import dataclass
from typing import Any

from infotalk.options.commands import Command
from infotalk.options.declare import FLAG, Options, assignments, option, text
from infotalk.options.running import DeviceOptions
from infotalk.options.score import ContextOptions, ModelOptions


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


class _LiveCommand(Command):
    """It reads no corpus and takes no step, so it has no options of those."""

    @property
    def groups(self) -> list[type[Options]]:
        return [LiveOptions, ModelOptions, ContextOptions, DeviceOptions]

    def keywords(self) -> dict[str, tuple[type[Options], Any]]:
        return {key: one for key, one in super().keywords().items() if key not in ("finetune", "allow_seen")}


LIVE = _LiveCommand("live", "Follow conversations as they run: a JSON line in for each utterance, a JSON line out.", "")

"""The table of commands."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, fields
from difflib import get_close_matches
from typing import Any

from infotalk.errors import OptionError
from infotalk.options.analyze import ReportOptions
from infotalk.options.coupling import CoupleOptions
from infotalk.options.declare import Options, flag_name
from infotalk.options.dynamics import TrendOptions
from infotalk.options.gain import GainOptions
from infotalk.options.read import ReadOptions
from infotalk.options.running import OutputOptions, WorkerOptions
from infotalk.options.steps import STEPS, of_kind, with_needs
from infotalk.options.transcribe import TranscribeOptions

COMMON = (ReadOptions, OutputOptions)
# Beside other commands' options, these need keywords of their own.
_RENAMED: dict[tuple[type[Options], str], str] = {
    (CoupleOptions, "measures"): "couple",
    (GainOptions, "model"): "gain_model",
    (TrendOptions, "by"): "by_label",
    (TranscribeOptions, "model"): "speech_model",
}

Given = dict[type[Options], dict[str, Any]]  # by group, the options that a call names


@dataclass(frozen=True)
class Command:
    """A command, and the function of the same name in `infotalk`.

    It takes its `own` steps anew, and those that they need only if the input lacks them. `prints` is the table
    shown without `-o`. Groups that declare the same keyword all get its value.
    """

    name: str
    summary: str
    prints: str
    own: tuple[str, ...] = ()
    reads: str = "reading:read_input"  # the function that comes first
    python_only: bool = False
    reading: tuple[type[Options], ...] = ()  # the options of that function, beside those of every command

    def shown(self, tables: Container[str]) -> str:
        """The table that it prints of a result. A saved predictor has no performance without outcomes."""
        return "predictions" if self.prints == "performance" and self.prints not in tables else self.prints

    @property
    def steps(self) -> list[str]:
        return of_kind("measure", "analysis", "conclusion") if self.name == "analyze" else list(self.own)

    @property
    def groups(self) -> list[type[Options]]:
        groups = [group for step in with_needs(self.steps) for group in step.options]
        return list(dict.fromkeys([*[ReportOptions] * (self.name == "analyze"), *groups, *self.reading, *COMMON]))

    def keyword(self, group: type[Options], name: str) -> str:
        is_own = self.name == "transcribe" or any(group in STEPS[step].options for step in self.own)
        return name if is_own else _RENAMED.get((group, name), name)

    def keywords(self) -> dict[str, tuple[type[Options], Any]]:
        """Each keyword, with the first group and the field that declare it."""
        found: dict[str, tuple[type[Options], Any]] = {}
        for group in self.groups:
            for declared in fields(group):
                found.setdefault(self.keyword(group, declared.name), (group, declared))
        return found

    def flags(self) -> dict[str, tuple[type[Options], Any]]:
        """Those of the keywords that a command line can give."""
        return {key: one for key, one in self.keywords().items() if not one[1].metadata["kind"].python_only}

    def parse(self, keywords: Mapping[str, Any]) -> Given:
        """Check a call's keywords, and sort them into their groups. None and an empty list name nothing."""
        known = self.keywords()
        for keyword in keywords:
            if keyword not in known:
                near = get_close_matches(keyword, known)
                advice = f". Did you mean {' or '.join(near)}?" if near else f"; it has {', '.join(known)}"
                raise OptionError(f"{self.name} has no option {keyword!r}{advice}")
        given: Given = {}
        for group in self.groups:
            named = {one.name: keywords.get(self.keyword(group, one.name)) for one in fields(group)}
            try:
                parsed = vars(group(**named))
            except OptionError as error:  # a group knows its fields only by their own names
                flag, _, fault = str(error).partition(" ")
                spelt = {flag_name(name): flag_name(self.keyword(group, name)) for name in named}
                raise OptionError(f"{spelt.get(flag, flag)} {fault}") from None
            given[group] = {
                name: value
                for name, value in parsed.items()
                if named[name] is not None and not (isinstance(value, tuple) and not value)
            }
        return given


# fmt: off
COMMANDS = {command.name: command for command in (
    Command("analyze", "Run everything that the input allows, and write a report.", "dialogues",
            reading=(TranscribeOptions,)),
    Command("transcribe", "Turn recordings into timed utterances and words for each speaker.", "utterances",
            reading=(TranscribeOptions, WorkerOptions)),
    Command("read", "Read transcripts into utterance and word tables, and say what was understood.", "utterances"),
    Command("score", "Give every utterance and word its information, with and without the dialogue's context.",
            "utterances", ("information", "context")),
    Command("train", "Train an n-gram or a GRU on a corpus, or fine-tune a model.", "training", ("training",)),
    Command("perplexity", "Compare models by their perplexity on a corpus.", "perplexity", ("perplexity",)),
    Command("topics", "Find topic episodes, and who opens each.", "utterances", ("topics",)),
    Command("trends", "Say who carries the talk, and test whether information rises or falls as it goes on.",
            "trends", ("flow", "roles", "trends")),
    Command("peaks", "Find the utterances that stand out, and the words behind them.",
            "utterances", ("peak_marks", "peaks")),
    Command("spectra", "Compare the speakers' information series by spectrum and phase.",
            "pairs", ("overlap", "spectra")),
    Command("alignment", "Measure how speakers reuse each other's words and structures.", "pairs", ("alignment",)),
    Command("turns", "Mark backchannels, questions, repairs and interruptions, and measure who takes up whom.",
            "utterances", ("turns", "events")),
    Command("gain", "Measure how much the previous utterance narrows the expectation of each token.",
            "tokens", ("gain", "gain_claims")),
    Command("similarity", "Measure how alike speakers are in wording and voice.", "pairs", ("similarity", "voices")),
    Command("couple", "Test your own measures of two speakers against chance.", "pairs", ("couple",), python_only=True),
    Command("compare", "Contrast any measure between conditions or roles.", "comparisons", ("comparisons",)),
    Command("predict", "Relate the measures to an outcome, and predict it out of sample.",
            "performance", ("prediction",), "conclusions.predict:read_corpus_or_features"),
)}
# fmt: on

"""What an analysis's `spec.py` is written with: its measures, kinds of claim, steps and commands."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pkgutil import resolve_name
from typing import Any, Literal, TypedDict

from infotalk.options.declare import Options

SMALL = 0.2  # of a standard deviation: Cohen's "small"
PEOPLE = ("participant", "role")  # the user's columns that every test takes up


@dataclass(frozen=True)
class Lazy:
    """A function or object that is imported only when it is used, since its module loads heavy libraries."""

    path: str

    def load(self) -> Any:
        return resolve_name(self.path)

    def __call__(self, *arguments: Any) -> Any:
        return self.load()(*arguments)


def lazily_from(package: str) -> Callable[[str], Lazy]:
    """With `lazy = lazily_from(__package__)`, `lazy("step:add_turns")` names a function in the spec's own folder."""
    return lambda name: Lazy(f"{package}.{name}")


@dataclass(frozen=True)
class Measure:
    """A column of numbers, with the `words` by which sentences and figures name it.

    `compare` and `predict` take up every measure that has a `family`. One that only counts words, utterances or
    seconds `is_amount`, and is not held against the amount of talk.

    A measure of two speakers may say in `beyond_chance` what it means for it to be higher than its control. There
    {more} and {less} change places if it is lower, {strangers} names the control, and {value} is what the step
    analysed. `usual` says it briefly, if that is true of nearly all talk.
    """

    name: str
    words: str
    unit: str = field(kw_only=True)
    family: str | None = field(kw_only=True)
    is_amount: bool = field(default=False, kw_only=True)
    beyond_chance: str | None = field(default=None, kw_only=True)
    usual: str | None = field(default=None, kw_only=True)


class LabelMeasure(TypedDict):
    """A measure that is made for one label of a user's column, so that its name depends on the data.

    `measure` is the name of a declared `Measure`, in whose name and words COL and LEVEL stand for the other two.
    A step lists those that it makes, by their names, under `label_measures` in its record.
    """

    measure: str
    column: str
    label: str


@dataclass(frozen=True)
class ClaimKind:
    """A kind of statement that is tested, under its name in the `claim` column of `claims`.

    `wording` is a `report.claims.Wording`. `control` is what the claim is tested against, and `family` that of its
    measure, unless a claim names its own. An effect is as good as none if it is smaller than `negligible` times its
    claim's `scale`, which is 1 unless the limit is in standard deviations.
    """

    name: str
    wording: Lazy = field(kw_only=True)
    control: str = field(kw_only=True)
    negligible: float = field(kw_only=True)
    family: str | None = field(default=None, kw_only=True)
    # What a dialogue must have to take part in the test, for the sentence that says why there was none.
    needs: str = field(default="a value of this measure", kw_only=True)
    # False if a claim's `label` only says how it was tested, so that another result may have it under another.
    is_named_by_label: bool = field(default=True, kw_only=True)
    # The least and the greatest effect that there can be, such as 0 and 1 for a share. Intervals end there.
    limits: tuple[float, float] = field(default=(-math.inf, math.inf), kw_only=True)


@dataclass(frozen=True)
class Volunteered:
    """The options with which `analyze` tries a step that nobody asked for. If it fails, `excuse` opens the reason."""

    options: Options
    excuse: str


@dataclass(frozen=True, kw_only=True)
class Step:
    """A step, under the name that its record has in `run.json`. Its `function` takes a `Run`.

    `kind` says who takes the step, beside its own command:

    - `measure`: `analyze`, `compare` and `predict`;
    - `analysis`: `analyze`;
    - `conclusion`: `analyze`, last; it needs every measure;
    - `support`: only the steps that need it.
    """

    name: str
    title: str
    function: Lazy
    kind: Literal["measure", "analysis", "conclusion", "support"] = "measure"
    section: Lazy | None = None  # its part of the report: a `report.section.Section`
    options: tuple[type[Options], ...] = ()
    needs: tuple[str, ...] = ()  # the steps that it may call for
    reads: tuple[str, ...] = ()  # the user's columns that it takes up unasked, if they are there
    tables: tuple[str, ...] = ()  # those that it usually makes
    rare_tables: tuple[str, ...] = ()  # those that it makes only under some options
    claims: tuple[ClaimKind, ...] = ()  # each kind needs its place in the battery of nulls
    told_under: str | None = None  # the step in whose section its claims are told, if it has none of its own
    always_told: bool = False  # reported even when it was only needed by another step
    names_model: bool = False  # its record's `model` is the result's own, unless an earlier step names one
    needs_recordings: bool = False  # so it cannot measure talk that has been moved or changed
    # A step that an earlier release took is taken again when it is needed, unless it is costly and its numbers stand.
    outlasts_release: bool = False
    optional: bool = False  # taken only if an option of its first group, or a flag of its name, is given
    quick_options: Mapping[str, Any] = field(default_factory=dict)  # its defaults when only a conclusion needs it
    # Why it may be skipped, for a report without text. None if its own reasons never quote the input.
    hint: str | None = "the input does not allow it"

    # What the engine may ask of a step, beside taking it. All but the first take a `Run`.
    is_outdated: Callable[[Any], bool] | None = None  # whether a stored record comes from a method since replaced
    check: Lazy | None = None  # raises now, before any slow work, what the step would raise later
    is_implied: Lazy | None = None  # whether the input itself asks for this optional step
    volunteer: Lazy | None = None  # for `analyze`, if it is not asked for: a `Volunteered`, or NotApplicableError
    suggest: Lazy | None = None  # for `analyze`, afterwards: by title, further work that it left out, and why

    @property
    def takes_functions(self) -> bool:
        """Whether one of its options is a Python function, which no record can store."""
        return any(declared.metadata["kind"].python_only for group in self.options for declared in fields(group))


@dataclass(frozen=True, kw_only=True)
class Command:
    """A command, and the function of the same name in `infotalk`.

    It takes its `steps` anew, and those that they need only if the input lacks them. Its help opens with the `main`
    keywords, and its docstring describes the `tables` and has the `example`, which the tests run.
    """

    name: str
    summary: str
    steps: tuple[str, ...] = ()
    prints: tuple[str, ...] = ()  # without `-o` it shows the first of these tables that the result has
    main: tuple[str, ...] = ()
    tables: Mapping[str, str] = field(default_factory=dict)
    example: str = ""
    options: tuple[type[Options], ...] = ()  # beside those of its steps
    read: Lazy | None = None  # takes a `Start`, in place of the corpus step's function
    takes_every_step: bool = False  # whatever the input allows, and then it writes the report
    reads_corpus: bool = True  # if not, its step opens the sources itself
    keeps_corpus: bool = True  # if not, its result has only its own step's tables
    python_only: bool = False
    streams: bool = False  # it reads no corpus, so it has only its own `options`
    without: tuple[str, ...] = ()  # keywords of its options that it has no use for


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """All that one folder declares."""

    steps: tuple[Step, ...] = ()
    commands: tuple[Command, ...] = ()
    measures: tuple[Measure, ...] = ()
    # After a command's last step: takes the `Facts`, and returns the tables that it replaces.
    sum_up: Lazy | None = None
    # Takes the `Facts`, and returns a paragraph of methods that belongs to no one section.
    methods: Lazy | None = None


# What the docstrings of many commands say of these two tables.
CLAIMS_TABLE = {"claims": "each statement that was tested, with its verdict"}
CONTROL_TABLES = {"controls": "each measure beside its chance controls", **CLAIMS_TABLE}

NEEDS_TEXT = "it needs text: --columns text=COLUMN"
NEEDS_VALUES = "it needs text, or a column of numbers: --value COL"

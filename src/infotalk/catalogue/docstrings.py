"""Each function's docstring: its main options first, the tables that it returns, and an example."""

import textwrap

from infotalk.catalogue.commands import Keyword, keywords_of
from infotalk.catalogue.declarations import Command
from infotalk.catalogue.spelling import in_python

_SOURCES = "*sources : Source\n    Files, folders, zips, DataFrames, or an earlier result."
_RESULTS = "*sources : Source\n    Results, or their folders."
_RESULT = "Result\n    Its tables are attributes, and `findings()` has the sentences. The main tables:"


def _entry(name: str, keyword: Keyword) -> str:
    heading, description = f"{name} : {keyword.kind.annotation}", keyword.help
    if keyword.default is not None:
        heading += f", default {keyword.default!r}"
    if keyword.kind.takes_models:
        description += " A model in memory is given as (model, tokenizer)."
    wrapped = textwrap.fill(description, 110, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False)
    return f"{heading}\n{wrapped}"


def _example(command: Command) -> str:
    example, imports = textwrap.dedent(command.example).strip(), [">>> import infotalk"]
    if "pd." in example:
        imports.append(">>> import pandas as pd")
    return "\n".join([*imports, example])


def docstring(command: Command, *, whole: bool = True) -> str:
    """In numpydoc's sections. If not `whole`, it has the main options only."""
    entries = [_entry(name, keyword) for name, keyword in keywords_of(command).items()]
    sections = {
        "Parameters": "\n".join([_SOURCES if command.reads_corpus else _RESULTS, *entries[: len(command.main)]]),
        "Returns": "\n".join([_RESULT, *(f"    `{name}`: {what}." for name, what in command.tables.items())]),
        "Examples": _example(command),
    }
    if whole:
        sections["Other Parameters"] = "\n".join(entries[len(command.main) :])
    parts = [f"{title}\n{'-' * len(title)}\n{text}" for title, text in sections.items()]
    return in_python("\n\n".join([command.summary, *parts]), command)

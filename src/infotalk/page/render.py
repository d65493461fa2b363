"""The page, from the tables and the run's record."""

import base64
import hashlib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from jinja2 import Environment, FunctionLoader, StrictUndefined

from infotalk.catalogue.registry import CORPUS, STEPS
from infotalk.errors import Note
from infotalk.page.assets import asset, page_script, page_style
from infotalk.page.explorer import explorer_data
from infotalk.page.glossary import glossed, terms_in
from infotalk.page.methods import methods_paragraph
from infotalk.report import contents, drawing, paper_table
from infotalk.report.claims import VERDICTS
from infotalk.report.overview import Found, overview
from infotalk.report.references import cited
from infotalk.report.section import Facts, Line
from infotalk.report.wording import counted
from infotalk.store.tables import Tables

_MOST_NOTES = 60  # The notes table has the rest.
_NAMED = 3  # A note names this many measures or places, and counts the others.
# The brackets that hold a finding's statistics. The page greys them, so that the sentence reads through.
_STATISTICS = re.compile(r"(\([^()]*(?:95% CI|\b[pqr] [=<])[^()]*\))")


class Page(NamedTuple):
    """What a report is made of. `on_input` are the notes from reading, and `figures` are by section."""

    tables: Tables
    record: Mapping[str, Any]
    skipped: Sequence[Note]
    notes: Sequence[Note]
    on_input: Collection[Note]
    figures: Mapping[str, Sequence[drawing.SavedFigure]]
    with_text: bool


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _shown_and_folded(page: Page, lines: Sequence[Line]) -> dict[str, list[tuple[str, str]]]:
    """A section's lines, each with the verdict that it states, if any."""
    parts: dict[str, list[tuple[str, str]]] = {"shown": [], "folded": []}
    verdicts = page.tables["claims"]["verdict"] if "claims" in page.tables else {}
    for line in lines:
        parts["folded" if line.is_aside else "shown"].append((line.text, verdicts.get(line.claim, "")))
    return parts


def _sections(page: Page, findings: Mapping[str, Sequence[Line]]) -> dict[str, dict[str, Any]]:
    return {
        name: {
            "title": STEPS[name].title,
            "question": contents.section_of(name).question,
            **_shown_and_folded(page, lines),
            "figures": [
                {"name": figure.name, "caption": figure.caption, "image": _base64(figure.png.read_bytes())}
                for figure in page.figures.get(name, ())
            ],
        }
        for name, lines in findings.items()
    }


def _pictures(found: Sequence[Found]) -> list[dict[str, float]]:
    """Where each effect, its interval and its control stand, in hundredths of a picture's width. All have one scale."""
    marks = [
        {"size": effect.size, "low": effect.low, "high": effect.high, "control": 0, "below": -1, "above": 1}
        for effect in found
    ]
    places = [place for picture in marks for place in picture.values() if np.isfinite(place)]
    left, right = min(places, default=0), max(places, default=1)
    return [
        {name: round(3 + 94 * (place - left) / (right - left), 1) for name, place in picture.items()}
        if np.isfinite(list(picture.values())).all()
        else {}
        for picture in marks
    ]


def _some(names: Iterable[str], separator: str) -> str:
    distinct = list(dict.fromkeys(filter(None, names)))
    return separator.join(distinct[:_NAMED]) + (f" and {len(distinct) - _NAMED:,} more" if distinct[_NAMED:] else "")


def _grouped(notes: Sequence[Note]) -> list[Note]:
    """One note for all the measures and places that share a reason."""
    groups: dict[str, list[Note]] = {}
    for note in notes:
        groups.setdefault(note.why, []).append(note)
    return [
        Note(
            _some((name for note in group for name in note.what.split(", ")), ", "),
            _some((note.where for note in group), "; "),
            why,
        )
        for why, group in groups.items()
    ]


def render(page: Page) -> str:
    """The report. Its policy lets only its own script run, and lets nothing be fetched."""
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.loader = FunctionLoader(asset)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":"), "allow_nan": False}
    findings = contents.findings(page.tables, page.record)
    parts = _sections(page, findings)
    methods = methods_paragraph(page.record, page.tables)
    summary = overview(page.tables, page.record, findings)
    lines = [line for part in parts.values() for line, _ in part["shown"] + part["folded"]]
    # A doubt about the input bears on every finding, so it comes before them.
    first = set(page.on_input if page.with_text else ())
    notes = _grouped([note for note in page.notes if note not in first])
    script = page_script()
    explorer = explorer_data(page.tables, page.record["details"], with_text=page.with_text)
    return environment.from_string(asset("report.html")).render(
        record=page.record,
        n_dialogues=len(page.tables["dialogues"]),
        with_text=page.with_text,
        has_words=any("words" in dialogue for dialogue in explorer["dialogues"]),
        sections=parts,
        overview=summary,
        pictures=_pictures(summary.found),
        verdicts=VERDICTS,
        terms=terms_in(" ".join([*lines, *(effect.sentence for effect in summary.found)])),
        skipped=page.skipped,
        notes=notes[:_MOST_NOTES] if page.with_text else [],
        input_notes=_grouped([note for note in page.notes if note in first])[:_MOST_NOTES],
        n_notes=len(notes),
        explorer=explorer,
        paper_rows=paper_table.rows_for_paper(Facts(CORPUS, page.tables, page.record)),
        paper_table=paper_table,
        methods=methods,
        references=cited(methods),
        style=page_style(),
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
        counted=counted,
        glossed=lambda text: glossed(text.replace("role role ", "role ")),  # the alias of a role is `role 1`
        split_statistics=_STATISTICS.split,
    )

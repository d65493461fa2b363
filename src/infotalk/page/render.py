"""The page, from the tables and the run's record."""

import base64
import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from jinja2 import Environment, FunctionLoader, StrictUndefined

from infotalk.catalogue.measures import in_result_noun, knowing_labels
from infotalk.catalogue.registry import CORPUS, STEPS
from infotalk.errors import Note
from infotalk.page.assets import asset, page_script, page_style
from infotalk.page.explorer import explorer_data
from infotalk.page.glossary import glossed, terms_in
from infotalk.page.methods import methods_paragraph
from infotalk.report import contents, drawing, paper_table
from infotalk.report.overview import overview
from infotalk.report.references import cited
from infotalk.report.section import Facts, Line
from infotalk.report.wording import counted
from infotalk.store.tables import Tables

_MOST_NOTES = 60  # The notes table has the rest.
_NAMED = 3  # A note names this many measures or places, and counts the others.
_MOST_FOLDED = 200  # The claims table has a section's other tests that found nothing.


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


def _lines_by_place(page: Page, lines: Sequence[Line]) -> dict[str, Any]:
    """A section's lines as shown, as folded findings, and as other folded lines. Every finding is among them."""
    claims = page.tables.get("claims")
    found = set() if claims is None else set(claims.index[claims["verdict"] == "found"])
    folded = [line for line in lines if line.is_aside and line.claim not in found]
    return {
        "found": found,
        "shown": [line for line in lines if not line.is_aside],
        "more_found": [line for line in lines if line.is_aside and line.claim in found],
        "folded": folded[:_MOST_FOLDED],
        "n_left_out": len(folded[_MOST_FOLDED:]),
    }


def _sections(page: Page, findings: Mapping[str, Sequence[Line]]) -> dict[str, dict[str, Any]]:
    return {
        name: {
            "title": STEPS[name].title,
            "question": in_result_noun(contents.section_of(name).question),
            **_lines_by_place(page, lines),
            "figures": page.figures.get(name, ()),
        }
        for name, lines in findings.items()
    }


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
    with knowing_labels(page.record["details"]):
        return _filled_template(page)


def _filled_template(page: Page) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.loader = FunctionLoader(asset)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":"), "allow_nan": False}
    findings = contents.findings(page.tables, page.record, every_claim=True)
    methods = methods_paragraph(page.record, page.tables)
    summary = overview(page.tables, page.record, findings, skipped=page.skipped)
    answers = [f"{answer.question} {answer.line.text}" for answer in (*summary.asked, *summary.standing)]
    captions = [figure.caption for figures in page.figures.values() for figure in figures]
    sentences = [*answers, *captions, *(line.text for lines in findings.values() for line in lines)]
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
        sections=_sections(page, findings),
        overview=summary,
        corpus_figures=page.figures.get(CORPUS, ()),
        terms=terms_in(" ".join(sentences)),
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
        glossed=glossed,
        image=lambda figure: _base64(figure.png.read_bytes()),
    )

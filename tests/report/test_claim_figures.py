"""Every figure of every section is held to the `claims` table.

The figures are found by listing them. Their claims are made up, one set for every kind, so a figure that took its
numbers from any other table would fail.
"""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_hex

import infotalk
from infotalk.catalogue.registry import CLAIM_KINDS
from infotalk.page.anonymous import Aliases, anonymous_tables
from infotalk.report import contents, drawing
from infotalk.stats.claims import claims_table
from infotalk.store.tables import Tables

# This frozen result has the tables of nearly every step, and costs no time to compute.
STORED = Path(__file__).parents[1] / "stored/1/analysis"
PLOTS = {plot.name: plot for section in contents.every_section() for plot in section.plots}
VERDICT_COLOURS = {"found": "#0072b2", "unclear": "#777777", "absent": "#000000"}
# What a claim of some kinds must say of itself. Any other is about the analysed value.
ABOUT = {
    "order": [{"measure": name} for name in ("pso", "lexical_cosine", "own")],
    "partner": [{"measure": name} for name in ("keyword_distance", "prosody_kl2", "recurrence_rate")],
    "next_value": [{"measure": "n_words"}],
    "variance": [{"label": part} for part in ("speaker", "partner", "pair")],
}
# These need the tables of a step that the stored result lacks, and no claim is made on what they show.
WITHOUT_CLAIMS = {"conversation", "perplexity", "robustness", "code_course", "transition_grid"}
# These describe the talk or a model, and estimate no effect. Any other figure draws claims, or says that it does not.
DESCRIPTIONS = WITHOUT_CLAIMS | {"training", "information_by_length", "context_lengths", "course_by_speaker"}
DESCRIPTIONS |= {"floor_transfers", "gaps_and_overlaps", "peaks_example", "peaks_distribution", "syllables"}
DESCRIPTIONS |= {"how_early", "drivers"}


@pytest.fixture(scope="module")
def stored():
    return infotalk.load(STORED)


def made_up_claims(value):
    rng, rows = np.random.default_rng(0), []
    for kind in CLAIM_KINDS:
        for about in ABOUT.get(kind, [{}]):
            for verdict in (*VERDICT_COLOURS, "untested"):
                low, estimate, high = np.sort(rng.normal(size=3))
                rows.append(
                    {"claim": kind, "measure": value, "by": "act", "level_a": f"a{len(rows)}", "level_b": "b"}
                    | {"estimate": estimate, "low": low, "high": high, "negligible": rng.uniform(0.1, 1)}
                    | {"verdict": verdict, "p": np.nan if verdict == "untested" else rng.uniform()}
                    | about
                )
    return pd.DataFrame(rows).reindex(columns=claims_table([], "").columns)


def made_up_course():
    course = pd.MultiIndex.from_product([["giver", "follower"], range(1, 11)], names=["role", "tenth"]).to_frame(False)
    means = product(["share_of_words", "share_of_bits", "value"], ["", "_low", "_high"])
    return course.assign(n_dialogues=12, **{mean + end: 0.5 for mean, end in means})


def draw_all(result, claims):
    """Each figure that has something to show. A table that only marks its step as done is left empty."""
    tables = Tables(dict.fromkeys(["transitions", "by_label", "variance"], pd.DataFrame()) | dict(result.tables))
    tables.held |= {"claims": claims, "course": made_up_course()}
    tables.held["utterances"] = result.utterances.assign(gap_seconds=0.2, overlap_seconds=np.nan)
    details = result.run["details"] | {"couple": {"kinds": {"own": "order"}}, "roles": {"value": "h_context"}}
    plots = [plot for plot in PLOTS.values() if plot.name not in WITHOUT_CLAIMS and set(plot.needs) <= set(tables)]
    return {plot.name: figure for plot in plots if (figure := drawing.draw(plot, tables, details))}


@pytest.fixture(scope="module")
def claims(stored):
    return made_up_claims(stored.run["details"]["trends"]["value"])


@pytest.fixture(scope="module")
def figures(stored, claims):
    return draw_all(stored, claims)


def claim_marks(figure):
    return [line for axes in figure.axes for line in axes.lines if (line.get_gid() or "").startswith("claim")]


def assert_draws_the_claims(figure, claims):
    for line in claim_marks(figure):
        claim, axes = claims.loc[int(line.get_gid().split()[1])], line.axes
        numbers = claim[["low", "estimate", "high"]].to_numpy(float)
        numbers = numbers * (100 if "percentage points" in axes.get_xlabel() else 1)
        per = claim["negligible"] / 0.2 if "standard deviations" in axes.get_xlabel() else 1
        assert line.get_xdata() * per == pytest.approx(numbers)
        assert to_hex(line.get_color()) == VERDICT_COLOURS[claim["verdict"]]
        (beside,) = (text.get_text() for text in axes.texts if text.xy[1] == line.get_ydata()[0])
        estimate, low, high = re.findall(r"[+-]?[\d.]+", beside.replace("95%", ""))
        places = len(estimate.partition(".")[2])
        assert list(map(float, (low, estimate, high))) == pytest.approx(numbers, abs=0.51 * 10.0**-places)
        # Nothing else is drawn among the claims but the line at 0.
        assert [list(other.get_xdata()) for other in axes.lines if not other.get_gid()] == [[0, 0]]
        assert not axes.collections and not axes.patches


@pytest.mark.parametrize("name", sorted(set(PLOTS) - DESCRIPTIONS))
def test_a_figure_draws_its_claims_own_numbers_or_says_that_it_has_no_control(figures, claims, name):
    figure = figures[name]
    assert_draws_the_claims(figure, claims)
    assert bool(claim_marks(figure)) != PLOTS[name].is_uncontrolled
    for axes in set(figure.axes) - {line.axes for line in claim_marks(figure)}:
        heading = axes.get_figure(root=False).get_suptitle()
        assert heading == (drawing.UNCONTROLLED if PLOTS[name].is_uncontrolled else "Plain values, before any control")


@pytest.mark.parametrize("change", [{"estimate": 9}, {"low": -9}, {"high": 9}, {"verdict": "found"}])
def test_a_figure_that_disagreed_with_the_table_would_be_caught(figures, claims, change):
    with pytest.raises(AssertionError):
        assert_draws_the_claims(figures["trend_slopes"], claims.assign(**change))


def test_the_claims_of_an_earlier_release_are_drawn():
    result = infotalk.load(STORED.parents[1] / "2/analysis")
    figure = result.plot("alignment_controls")
    assert claim_marks(figure)
    assert_draws_the_claims(figure, result.claims)


def test_of_too_many_claims_every_finding_is_drawn_but_few_of_the_rest(claims):
    p = np.linspace(0.001, 0.5, 40)
    verdicts = np.where(np.isin(np.arange(40), [0, 9]), "found", "unclear")
    many = claims.query("claim == 'contrast'").iloc[[0] * 40].assign(p=p, verdict=verdicts).reset_index(drop=True)
    figure = drawing.draw(PLOTS["comparisons"], Tables({"claims": many}), {})
    assert [line.get_gid() for line in claim_marks(figure)] == [f"claim {row}" for row in (0, 9, 1, 2, 3)]
    assert "5 of the 40 tests" in figure.get_label()


def test_the_course_over_a_topic_is_shown_with_the_tests_of_its_slopes(figures, claims):
    assert not PLOTS["topic_curve"].is_folded and not PLOTS["topic_curve"].is_uncontrolled
    drawn = [int(line.get_gid().split()[1]) for line in claim_marks(figures["topic_curve"])]
    assert set(claims["claim"][drawn]) == {"initiator_trend", "responder_trend"}


def test_a_claim_that_was_not_tested_is_not_drawn(stored, claims):
    figures = draw_all(stored, claims.assign(p=np.nan, verdict="untested"))
    assert not [name for name, figure in figures.items() if claim_marks(figure) or "claims" in PLOTS[name].needs]
    assert figures["topic_curve"].get_suptitle() == "Plain values, with no test"


def test_a_program_that_names_a_figure_of_claims_is_told_if_there_are_none(stored):
    assert [text.get_text() for text in stored.plot("trend_slopes").texts] == [drawing.UNTESTED]


def test_the_manual_lists_every_figure():
    page = (Path(__file__).parents[2] / "docs/figures.md").read_text("utf-8")
    assert set(re.findall(r"^\| `(\w+)`", page, re.MULTILINE)) == set(PLOTS)


def test_one_dialogue_has_no_caption_that_promises_intervals_and_no_line_across_a_silence(tmp_path):
    speakers = ["A", "B"] * 15 + ["A", "C"] * 30 + ["A", "B"] * 15
    talk = pd.DataFrame({"speaker": speakers, "value": np.random.default_rng(0).lognormal(size=120)})
    result = infotalk.analyze(
        talk.assign(topic=talk.index // 20), draws=0, no_figures=True, output=tmp_path, quiet=True
    )
    for name in ("course", "trend_dialogue", "topic_curve", "mean_spectra"):
        figure = result.plot(name)
        has_bands = any(isinstance(part, PolyCollection) for axes in figure.axes for part in axes.collections)
        assert ("bands" in figure.get_label()) == has_bands, name
    assert "interval" not in result.plot("course").get_label()
    example = result.plot("peaks_example").axes[0]
    assert {line.get_linestyle() for line in example.lines} == {"None"}
    assert all(isinstance(part, LineCollection) for part in example.collections)
    hidden = anonymous_tables(result.tables, Aliases(result.utterances))
    legend = drawing.draw(PLOTS["mean_spectra"], hidden, result.run["details"]).axes[0].get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["all speakers", "white noise"]


def test_captions_are_sentences_without_the_names_of_columns(figures):
    for caption in [plot.caption for plot in PLOTS.values()] + [figure.get_label() for figure in figures.values()]:
        assert caption[0].isupper() and caption.endswith(".") and "_" not in caption


def test_a_step_that_is_run_alone_writes_its_captions(tmp_path):
    talk = pd.DataFrame({"speaker": ["A", "B"], "text": ["go left", "go on"]})
    caption = infotalk.read(talk, output=tmp_path).plot("conversation").get_label()
    assert (tmp_path / "figures/captions.txt").read_text("utf-8") == f"conversation: {caption}\n"


def test_no_two_codes_share_a_colour():
    codes = {"giver": "abcdef", "follower": "efghij"}
    rows = [(role, code, part) for role in codes for code in codes[role] for part in range(1, 6)]
    rates = pd.DataFrame(rows, columns=["role", "level", "part"]).assign(by="act", n=5, share=1 / 6)
    figure = drawing.draw(PLOTS["code_course"], Tables({"code_rates": rates}), {})
    looks = {
        (text.get_text(), to_hex(line.get_color()))
        for axes in figure.axes
        for text, line in zip(axes.get_legend().get_texts(), axes.lines, strict=True)
    }
    assert len(looks) == len({colour for _, colour in looks}) == 10

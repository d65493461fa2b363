"""The report in headless Chromium, as a reader uses it."""

import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

import infotalk

TALKS = Path(__file__).parents[2] / "examples" / "talks"
MARKUP = '</script><img src="x" onerror="document.title=1"> <b>bold</b> &amp; {{ 7*7 }} <!--'
NAME = "<i>guest</i>"
HEBREW = "שָׁלוֹם מה שלומך היום?"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
QUICK = {"model": "ngram", "tagger": "none", "draws": 0, "language": "en", "quiet": True}


@pytest.fixture(scope="module")
def browser():
    path = shutil.which(os.environ.get("INFOTALK_BROWSER", "chromium"))
    if path is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no chromium on PATH or in INFOTALK_BROWSER")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    """The report's path, and the result. The first dialogue has markup wherever text can be."""
    table = pd.concat([pd.read_csv(path).assign(dialogue=path.stem) for path in sorted(TALKS.glob("*.csv"))[:4]])
    table = table.reset_index(drop=True).replace({"dialogue": {"bakery": NAME}, "topic": {"the market": MARKUP}})
    table.loc[2, ["speaker", "text"]] = NAME, MARKUP
    table.loc[3, "text"] = HEBREW
    table.loc[4, "text"] = "..."
    folder = tmp_path_factory.mktemp("report")
    return folder / "report.html", infotalk.analyze(table, output=folder, keep_markup=True, peak_method="top", **QUICK)


@pytest.fixture
def visit(browser):
    """Opens a report. Afterwards there must have been no error, and no request but for the file itself."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda one: one.is_navigation_request() or one.url.startswith("data:") or faults.append(one.url))

    def open_report(path):
        page.goto(path.as_uri() + "#explorer")
        return page

    yield open_report
    page.close()
    assert not faults


@pytest.fixture
def page(visit, analysed):
    return visit(analysed[0])


def selected(page):
    return page.locator("#transcript [aria-selected=true]")


def test_a_click_on_a_point_goes_to_its_utterance(page, analysed):
    said = analysed[1].utterances.query("dialogue == 'flatbread'")["text"].tolist()
    page.select_option("#dialogue", label="flatbread")
    for row in (len(said) - 1, 0, 17):
        page.locator(f"#chart [data-row='{row}']").click(force=True)
        expect(selected(page).locator(".said")).to_have_text(said[row])
        expect(selected(page)).to_be_in_viewport()


def test_markup_stays_text(page):
    expect(page.locator("#utterance-3 .said")).to_have_text(MARKUP)
    expect(page.locator("#utterance-3 .who")).to_have_text(NAME)
    expect(page.locator("#dialogue option").first).to_have_text(NAME)
    assert MARKUP in page.locator("[data-topic]").evaluate_all("all => all.map(one => one.dataset.topic)")
    assert page.locator("i, #explorer b, img:not(figure > img), script").count() == 2  # the data and the script
    assert page.title() == "infotalk report"


def test_each_word_shows_its_own_bits(page, analysed):
    """The utterance comes after one without words, and its dialogue after another."""
    words = analysed[1].words
    for dialogue in (NAME, "bookcase"):
        page.select_option("#dialogue", label=dialogue)
        own = words[(words["dialogue"] == dialogue) & (words["position"] == 7)]
        shown = page.locator("#utterance-7 .word")
        expect(shown).to_have_text(own["word"].tolist())
        shown.last.hover()
        expect(page.locator("#tip")).to_have_text(f"{own['bits_alone'].iloc[-1]:.1f} bits alone")
        depths = shown.evaluate_all("all => all.map(one => Number(one.style.getPropertyValue('--depth')))")
        assert depths == pytest.approx(0.85 * own["bits_alone"].clip(upper=20) / 20, abs=0.003)


def test_right_to_left_text_runs_from_the_right(page):
    words = page.locator("#utterance-4 .word")
    expect(words).to_have_count(4)
    assert words.first.bounding_box()["x"] > words.last.bounding_box()["x"]


def test_search_goes_through_every_dialogue_and_ignores_case_and_points(page, analysed):
    found = analysed[1].utterances[analysed[1].utterances["text"].str.contains("middle")]
    assert found["dialogue"].nunique() > 1
    page.fill("#search", "MIDDLE")
    for number, text in enumerate(found["text"], 1):
        expect(page.locator("#matches")).to_have_text(f"{number} of {len(found)}")
        expect(selected(page).locator(".said")).to_have_text(text)
        page.press("#search", "Enter")
    page.fill("#search", "שלום")
    expect(selected(page).locator(".said")).to_have_text(HEBREW)
    page.fill("#search", ".*")
    expect(page.locator("#matches")).to_have_text("No match")


def test_the_keys_reach_utterances_words_and_peaks(page, analysed):
    table = analysed[1].utterances
    peak = table[table["is_peak"].fillna(False)].iloc[0]
    page.select_option("#dialogue", label=peak["dialogue"])
    page.press("#transcript", "n")
    expect(selected(page).locator(".position")).to_have_text(f"▲ {peak['position']}")
    for key in ("Home", "ArrowUp", "ArrowDown", "ArrowRight"):
        page.press("#transcript", key)
    second = table[table["dialogue"] == peak["dialogue"]].iloc[1]
    expect(page.locator("#utterance-2 .current")).to_have_text(second["text"].split()[0])
    expect(page.locator("#tip")).to_contain_text("bits alone")


def test_it_fits_a_phone_and_its_figures_load(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    widths = page.locator("figure img").evaluate_all("all => all.map(one => one.naturalWidth)")
    assert widths and all(widths)


def test_a_long_series_without_text_is_drawn_whole(visit, tmp_path):
    rows = range(30_000)
    table = pd.DataFrame({"speaker": [f"s{n % 9}" for n in rows], "value": [n * 7919 % 101 for n in rows]})
    infotalk.analyze(table, output=tmp_path, draws=0, no_figures=True, quiet=True)
    page = visit(tmp_path / "report.html")
    assert page.locator("#chart [data-row]").count() == 30_000
    page.press("#chart", "End")
    expect(selected(page)).to_contain_text(f"value {table['value'].iloc[-1]}")
    expect(page.locator("#search")).to_be_hidden()

"""The report in headless Chromium, as a reader uses it."""

import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from playwright.sync_api import expect, sync_playwright

import infotalk
from infotalk.report import drawing

TALKS = Path(__file__).parents[2] / "examples" / "talks"
MARKUP = '</script><img src="x" onerror="document.title=1"> <b>bold</b> &amp; {{ 7*7 }} <!--'
NAME = "<i>guest</i>"
LONG_NAME = "Industrial Designer"
HEBREW = "שָׁלוֹם מה שלומך היום?"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
DESK = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}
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
    table.loc[5, "text"] = ""
    table.loc[table["dialogue"].eq("bookcase").idxmax(), "speaker"] = LONG_NAME
    folder = tmp_path_factory.mktemp("report")
    return folder / "report.html", infotalk.analyze(table, output=folder, keep_markup=True, peak_method="top", **QUICK)


@pytest.fixture
def visit(browser):
    """Opens a report. Afterwards there must have been no error, and no request but for the file itself."""
    pages, faults = [], []

    def note_request(request):
        if not request.is_navigation_request() and not request.url.startswith("data:"):
            faults.append(request.url)

    def open_report(path, address="#explorer", device=DESK):
        pages.append(page := browser.new_page(**device))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", note_request)
        page.goto(path.as_uri() + address)
        return page

    yield open_report
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture
def page(visit, analysed):
    return visit(analysed[0])


@pytest.fixture
def phone(visit, analysed):
    return visit(analysed[0], device=PHONE)


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def swipe(page, start, end):
    """Drag a finger, through the browser's own handling of touches, which may take the drag for scrolling."""
    session = page.context.new_cdp_session(page)
    for step, (x, y) in enumerate(np.linspace(start, end, 6).tolist()):
        touch = {"type": "touchMove" if step else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        session.send("Input.dispatchTouchEvent", touch)
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def selected(page):
    return page.locator("#transcript [aria-selected=true]")


def go_to_flatbread(page):
    page.select_option("#dialogue", label="flatbread")
    page.locator("#chart [data-row='17']").click(force=True)


def expect_flatbread(page, analysed):
    expect(page.locator("#dialogue option:checked")).to_have_text("flatbread")
    said = analysed[1].utterances.query("dialogue == 'flatbread'")["text"].iloc[17]
    expect(selected(page).locator(".said")).to_have_text(said)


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
    assert page.locator("i, #explorer b, img[onerror], script").count() == 2  # the data and the script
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
        in_context, alone = own[["bits_context", "bits_alone"]].iloc[-1]
        expect(page.locator("#tip")).to_have_text(f"{in_context:.1f} bits in context, {alone:.1f} bits alone")
        depths = shown.evaluate_all("all => all.map(one => Number(one.style.getPropertyValue('--depth')))")
        assert depths == pytest.approx(0.85 * own["bits_context"].clip(upper=20) / 20, abs=0.003)


def test_right_to_left_text_runs_from_the_right(page):
    words = page.locator("#utterance-4 .word")
    expect(words).to_have_count(4)
    assert words.first.bounding_box()["x"] > words.last.bounding_box()["x"]


def test_search_goes_through_every_dialogue_and_ignores_case_and_points(page, analysed):
    found = analysed[1].utterances[analysed[1].utterances["text"].str.contains("middle")]
    assert found["dialogue"].nunique() > 1
    page.select_option("#scope", "all")
    page.fill("#search", "MIDDLE")
    for number, text in enumerate(found["text"], 1):
        page.press("#search", "Enter")
        expect(page.locator("#matches")).to_have_text(f"{number} of {len(found)}")
        expect(selected(page).locator(".said")).to_have_text(text)
        expect(selected(page).locator(".found")).to_contain_text(["middle"])
    page.fill("#search", "שלום")
    page.press("#search", "Enter")
    expect(selected(page).locator(".said")).to_have_text(HEBREW)
    page.fill("#search", ".*")
    expect(page.locator("#matches")).to_have_text("No match")


def test_typing_marks_words_and_moves_nobody_and_a_search_can_stay_in_its_dialogue(page, analysed):
    go_to_flatbread(page)
    page.select_option("#scope", "all")
    page.locator("#search").press_sequentially("bookx")
    expect(page.locator("#matches")).to_have_text("No match")
    expect_flatbread(page, analysed)
    page.select_option("#scope", "here")
    page.fill("#search", "the")
    count = analysed[1].utterances.query("dialogue == 'flatbread'")["text"].str.lower().str.contains("the").sum()
    expect(page.locator("#matches")).to_have_text(f"{count} matches")
    assert all("the" in word.lower() for word in page.locator("#transcript .found").all_inner_texts() or [""])
    for _ in range(count + 1):
        page.press("#search", "Enter")
    expect(page.locator("#dialogue option:checked")).to_have_text("flatbread")


@pytest.mark.parametrize("way", ["back", "reload", "link", "reload in another section", "back from another section"])
@pytest.mark.slow
def test_the_place_is_kept(page, analysed, way):
    go_to_flatbread(page)
    page.select_option("#value", "h_alone")
    page.click("#zoom-in")
    address, drawn = page.url, page.locator("#chart [data-row]").count()
    if "section" in way:
        page.click("nav a[href='#methods']")
    elif way != "reload":
        page.goto("about:blank")
    if way == "link":
        page.goto(address)
    else:
        (page.reload if "reload" in way else page.go_back)()
    expect_flatbread(page, analysed)
    expect(page.locator("#value")).to_have_value("h_alone")
    expect(page.locator("#chart [data-row]")).to_have_count(drawn)
    assert page.title().startswith("flatbread")
    if way != "reload in another section":
        expect(selected(page)).to_be_in_viewport()


def test_a_link_that_names_nothing_here_opens_the_first_dialogue(page):
    page.goto(page.url + "?dialogue=none&utterance=x&zoom=900-5&value=no&speaker=no")
    expect(page.locator("#utterance-3 .who")).to_have_text(NAME)


@pytest.mark.parametrize("width", [360, 820, 1280])
def test_names_and_menus_are_whole_and_a_chosen_utterance_is_on_screen(page, width):
    page.set_viewport_size({"width": width, "height": 480})
    page.select_option("#dialogue", label="bookcase")
    name = page.locator("#utterance-1 .who")
    expect(name).to_have_text(LONG_NAME)
    assert name.evaluate("one => one.scrollWidth <= one.clientWidth && one.offsetHeight < 30")
    natural = "one => one.parentElement.appendChild(Object.assign(one.cloneNode(true), {style: 'position: fixed; width: auto; max-width: none'})).offsetWidth"  # noqa: E501
    for menu in page.locator("#explorer select").element_handles():
        assert menu.evaluate("one => one.offsetWidth") >= menu.evaluate(natural)
    page.locator("#chart").evaluate("one => one.scrollIntoView({block: 'end'})")
    page.locator("#chart [data-row='20']").click(force=True)
    expect(selected(page)).to_be_in_viewport(ratio=0.9)


def test_peaks_are_marked_only_in_the_value_that_they_were_found_in(page):
    expect(page.locator("#chart .peak")).not_to_have_count(0)
    page.select_option("#value", "h_alone")
    expect(page.locator("#chart .peak")).to_have_count(0)
    expect(page.locator("#transcript")).not_to_contain_text("▲")
    expect(page.locator("#chart .axis")).to_have_text("Alone, in bits a word")


def test_rows_without_words_say_so_and_automatic_topics_have_their_words(page, analysed):
    expect(page.locator("#utterance-6 .said")).to_have_text("(no words)")
    page.select_option("#topics", "automatic")
    words = analysed[1].utterances["topic_auto_words"][0]
    assert page.locator("#utterance-1").get_attribute("data-topic") == f"Automatic topic 1: {words}"


@pytest.mark.slow
def test_a_meeting_can_be_zoomed_and_filtered_and_no_mean_crosses_a_silence(visit, tmp_path):
    speakers = ["guest" if not 40 < n < 260 and n % 2 else "chair" for n in range(300)]
    table = pd.DataFrame({"speaker": speakers, "value": [n * 7919 % 101 for n in range(300)]})
    infotalk.analyze(table, output=tmp_path, draws=0, no_figures=True, quiet=True)
    page = visit(tmp_path / "report.html")
    expect(page.locator("#keys")).not_to_contain_text("words")
    expect(page.locator("#keys")).not_to_contain_text("search")
    page.select_option("#speaker", "guest")
    expect(page.locator("#chart .mean")).to_have_count(2)
    expect(page.locator("#transcript li:visible")).to_have_count(40)
    page.select_option("#speaker", "")
    for row, act in ((100, page.mouse.down), (150, page.mouse.up)):
        box = page.locator(f"#chart [data-row='{row}']").bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"])
        act()
    assert page.locator("#chart [data-row]").count() == pytest.approx(50, abs=2)
    page.click("#whole")
    expect(page.locator("#chart [data-row]")).to_have_count(300)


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


def test_a_speaker_has_their_roles_colour_in_the_figures_and_the_explorer(visit, tmp_path):
    """The names are in the other order of the alphabet than the roles."""
    table = pd.DataFrame({"speaker": ["Zoe", "Abe"] * 60, "role": ["doctor", "patient"] * 60})
    table = table.assign(dialogue=table.index // 40, value=table.index * 7919 % 101)
    result = infotalk.analyze(table, output=tmp_path, draws=0, no_figures=True, quiet=True)
    plots = {plot.name: plot for step in ("peaks", "spectra") for plot in drawing.plots(step, result.tables)}
    drawn = {
        name: [
            to_hex(line.get_color())
            for line in drawing.draw(plots[name], result.tables, result.run["details"]).axes[0].lines[:2]
        ]
        for name in ("mean_spectra", "peaks_example", "spectra_overlap")
    }
    doctor, patient = drawn["mean_spectra"]
    assert drawn["peaks_example"] == drawn["spectra_overlap"] == [patient, doctor]
    means = visit(tmp_path / "report.html").locator("#chart .mean")
    assert means.evaluate_all("all => all.map(one => one.getAttribute('stroke').toLowerCase())") == [patient, doctor]


@pytest.mark.parametrize("allowed", [True, False])
def test_the_methods_and_references_are_copied_or_else_selected(page, allowed):
    refuse = "Promise.reject(new Error())"
    page.evaluate(
        f"() => {{ navigator.clipboard.writeText = (text) => {'window.copied = text' if allowed else refuse}; }}"
    )
    texts = {}
    for source in ("methods-text", "references", "bibtex"):
        page.click(f"[data-copy={source}]")
        expect(page.locator(f"[data-copy={source}]")).to_contain_text("Copied" if allowed else "Selected")
        texts[source] = page.evaluate("window.copied ?? getSelection().toString()").strip()
    assert texts["methods-text"].startswith("We analysed 4 dialogues")
    works, entries = [line for line in texts["references"].splitlines() if line], texts["bibtex"].split("\n\n")
    assert len(works) == len({entry.partition(",")[0] for entry in entries}) > 5
    assert all(entry.startswith("@") and entry.count("{") == entry.count("}") for entry in entries)


def test_the_chosen_claims_are_copied_as_a_table_and_as_latex(visit, analysed):
    path, result = analysed
    page = visit(path)
    page.evaluate("""() => { navigator.clipboard.write = async ([item]) => {
        const texts = item.types.map(async (type) => [type, await (await item.getType(type)).text()]);
        window.copied = Object.fromEntries(await Promise.all(texts));
    } }""")
    page.locator("#paper summary").click()
    expect(page.locator("#paper tbody tr")).to_have_count(int((result.claims["verdict"] != "untested").sum()))
    page.get_by_label("All claims").check()
    page.get_by_label("All claims").uncheck()
    page.locator("#paper tbody input").nth(1).check()
    cells = page.locator("#paper tbody tr").nth(1).locator("td").all_text_contents()[1:]

    page.locator("#copy-table").click()
    expect(page.locator("#copy-table")).to_have_text("Copied")
    copied = page.evaluate("window.copied")
    assert [line.split("\t") for line in copied["text/plain"].splitlines()][1:] == [cells]
    assert copied["text/html"].count("<tr>") == 2 and "<input" not in copied["text/html"]

    page.locator("#copy-latex").click()
    expect(page.locator("#copy-latex")).to_have_text("Copied")
    assert page.evaluate("window.copied")["text/plain"].count("Whether") == 1


def test_an_enlarged_figure_has_its_caption_and_each_way_of_closing_it_opens_no_other(page):
    figure, dialog = page.locator("figure:visible").first, page.get_by_role("dialog")
    closings = (
        lambda: page.keyboard.press("Escape"),
        dialog.get_by_role("button", name="Close").click,
        lambda: page.mouse.click(*centre(figure.locator("img"))),
        lambda: page.mouse.dblclick(*centre(figure.locator("img"))),
    )
    for close in closings:
        figure.locator("img").click()
        expect(dialog).to_contain_text(figure.locator("figcaption").text_content())
        assert dialog.locator("img").get_attribute("src") == figure.locator("img").get_attribute("src")
        close()
        expect(dialog).to_be_hidden()
        expect(figure.get_by_role("button")).to_be_focused()


def test_tab_passes_a_figure_and_enter_enlarges_it(page):
    button = page.locator("figure:visible button").first
    button.focus()
    size = button.locator("img").bounding_box()["width"]
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Tab")
    expect(button).to_be_focused()
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert button.locator("img").bounding_box()["width"] == size
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_visible()


def test_on_a_phone_a_figure_is_magnified_and_a_finger_pans_it(phone):
    small, large = phone.locator("figure:visible img").first, phone.locator("#enlarged img")
    small.tap()
    opened = large.bounding_box()
    assert opened["width"] > 2 * small.bounding_box()["width"] and opened["x"] == 0
    swipe(phone, (300, 350), (100, 350))
    assert large.bounding_box()["x"] < -100
    phone.get_by_role("button", name="Larger").click()
    assert large.bounding_box()["width"] > opened["width"]
    for _ in range(3):
        phone.get_by_role("button", name="Smaller").click()
    expect(large).to_be_in_viewport(ratio=0.99)


def test_the_keys_reach_every_term_with_one_tab_stop_in_each_part(page):
    every, stops = page.locator(".term:visible"), page.locator(".term[tabindex='0']:visible")
    assert stops.count() <= page.locator("section:has(.term), article:has(.term)").count() < every.count()
    page.evaluate("window.reached = new Set(); addEventListener('focusin', ({ target }) => reached.add(target))")
    for stop in stops.element_handles():
        stop.focus()
        page.keyboard.press("ArrowRight")
        while not stop.evaluate("term => term === document.activeElement"):
            page.keyboard.press("ArrowRight")
    assert page.evaluate("reached.size") == every.count()
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#tip")).to_contain_text(page.locator(":focus").get_attribute("data-meaning"))
    expect(page.locator("#tip")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    expect(page.locator("#tip")).to_be_hidden()


def test_a_tap_explains_a_term_and_a_link_leads_to_the_sorted_list(phone):
    term = phone.locator(".term:visible").first
    term.tap()
    expect(phone.locator("#tip")).to_have_text(term.get_attribute("data-meaning"))
    expect(phone.locator("#tip")).to_be_in_viewport(ratio=1)
    phone.locator("nav a[href='#terms']").tap()
    expect(phone.locator("#tip")).to_be_hidden()
    expect(phone.locator("#terms dt").first).to_be_in_viewport()
    names = [name.lower().removeprefix("the ") for name in phone.locator("#terms dt").all_text_contents()]
    assert len(names) > 5 and names == sorted(names)

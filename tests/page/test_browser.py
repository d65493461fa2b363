"""The report in headless Chromium, as a reader uses it."""

import itertools
import os
import re
import shutil
from functools import cache
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from playwright.sync_api import expect, sync_playwright

import infotalk
from infotalk.report import drawing

pytestmark = pytest.mark.slow

TALKS = Path(__file__).parents[2] / "examples" / "talks"
MARKUP = '</script><img src="x" onerror="document.title=1"> <b>bold</b> &amp; {{ 7*7 }} <!--'
NAME = "<i>guest</i>"
LONG_NAME = "Industrial Designer"
HEBREW = "שָׁלוֹם מה שלומך היום?"
# What the last dialogue begins with, for the search.
SEARCHED = ["Right, OK.", "I’m at the café", "I'm near l’eau", "er the river", "never", "我们走吧", "well 🙂"]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
MEETING = "#explorer?dialogue=meeting"
DEVICES = {
    "desk": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True},
}
VISITS = itertools.count()
QUICK = {"model": "ngram", "tagger": "none", "draws": 0, "language": "en", "quiet": True}


@pytest.fixture(scope="module")
def browser():
    path = shutil.which(os.environ.get("INFOTALK_BROWSER", "chromium"))
    if path is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no chromium on PATH or in INFOTALK_BROWSER")
    expect.set_options(timeout=30_000)  # as long as Playwright waits for a click, since a machine may be busy
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


def meeting(talks):
    """Some talks as the topics of one dialogue of over an hour, with a guest who is silent in the middle."""
    table = pd.concat(talks, ignore_index=True).assign(topic=lambda rows: rows["dialogue"], dialogue="meeting")
    table.loc[: len(SEARCHED) - 1, "text"] = SEARCHED
    speakers = np.where(table.index % 2, "chair", "clerk")
    speakers[:40:3] = speakers[-40::3] = "guest"
    return table.assign(speaker=speakers, start=table.index * 12.5, end=table.index * 12.5 + 11)


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    """The report's path, and the result. The first dialogue has markup wherever text can be."""
    talks = [pd.read_csv(path).assign(dialogue=path.stem) for path in sorted(TALKS.glob("*.csv"))]
    table = pd.concat([*talks[:3], meeting(talks[3:])])
    table = table.reset_index(drop=True).replace({"dialogue": {"bakery": NAME}, "topic": {"the market": MARKUP}})
    table.loc[2, ["speaker", "text"]] = NAME, MARKUP
    table.loc[3, "text"] = HEBREW
    table.loc[4, "text"] = "..."
    table.loc[5, "text"] = ""
    table.loc[table["dialogue"].eq("bookcase").idxmax(), "speaker"] = LONG_NAME
    table["is_question"] = table["text"].str.match("(is|are|which|what) ")
    table["move"] = np.resize([NAME, "tell", None, "tell", "ask"], len(table))
    folder = tmp_path_factory.mktemp("report")
    result = infotalk.analyze(table, output=folder, keep_markup=True, peak_method="top", codes="move", **QUICK)
    return folder / "report.html", result


@pytest.fixture(scope="module")
def meeting_rows(analysed):
    return analysed[1].utterances.query("dialogue == 'meeting'").reset_index(drop=True)


@pytest.fixture(scope="module")
def tabs(browser):
    """A tab for each device, and a list of their errors and requests. A new tab would cost more than most tests."""
    faults = []

    def note_request(request):
        if not request.is_navigation_request() and not request.url.startswith("data:"):
            faults.append(request.url)

    @cache
    def tab_of(device):
        page = browser.new_page(**DEVICES[device])
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", note_request)
        return page

    return tab_of, faults


@pytest.fixture
def visit(tabs):
    """Opens a report afresh. Afterwards there must have been no error, and no request but for the file itself."""
    tab_of, faults = tabs
    faults.clear()

    def open_report(path, address="#explorer", device="desk"):
        page = tab_of(device)
        page.set_viewport_size(DEVICES[device]["viewport"])
        page.mouse.move(0, 0)
        page.goto(f"{path.as_uri()}?{next(VISITS)}{address}")  # with only a new fragment, nothing would be loaded
        return page

    yield open_report
    assert not faults


@pytest.fixture
def page(visit, analysed):
    return visit(analysed[0])


@pytest.fixture
def in_meeting(visit, analysed):
    return visit(analysed[0], MEETING)


@pytest.fixture
def phone(visit, analysed):
    return visit(analysed[0], MEETING, device="phone")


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


def rows_of(locator):
    return locator.evaluate_all("all => all.map(one => Number(one.dataset.row))")


def plotted(page):
    return set(rows_of(page.locator("#chart [data-row]")))


def in_sight(page):
    """The rows whose middles are within the transcript's frame."""
    return page.locator("#transcript").evaluate("""list => [...list.children].filter(item => {
        const [own, frame] = [item, list].map(one => one.getBoundingClientRect());
        return frame.top < own.top + own.height / 2 && own.top + own.height / 2 < frame.bottom;
    }).map(item => Number(item.dataset.row))""")


def scroll_transcript_to(page, row):
    """Scroll as a reader does, without selecting, and wait until the explorer has taken note."""
    page.locator(f"#utterance-{row + 1}").evaluate("item => { item.parentElement.scrollTop = item.offsetTop; }")
    expect(page).to_have_url(re.compile(rf"from={row + 1}\b"))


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
    assert MARKUP in page.locator(".topic-label").all_text_contents()
    expect(page.locator("#utterance-1 .coded")).to_have_text(f"move: {NAME}")
    page.goto(f"{page.url.partition('#')[0]}#explorer?{urlencode({'dialogue': MARKUP, 'search': MARKUP})}")
    expect(page.locator("#notice")).to_contain_text(MARKUP)
    expect(page.locator("#search")).to_have_value(MARKUP)
    assert page.locator("#explorer :is(i, b), img[onerror], script").count() == 2  # the data and the script
    assert "guest" not in " ".join(page.locator("i").all_text_contents())
    assert page.title() != "1"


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


def test_words_are_shaded_by_the_chosen_value_and_the_readout_names_it_in_words(in_meeting, analysed, meeting_rows):
    page, row = in_meeting, meeting_rows["mi"].idxmax()
    words = analysed[1].words.query(f"dialogue == 'meeting' and position == {row + 1}")
    shares = {
        "h_context_norm": words["bits_context"] / 20,
        "h_alone_norm": words["bits_alone"] / 20,
        "h_context": words["bits_context"] / 20,
        "h_alone": words["bits_alone"] / 20,
        "mi": (words["bits_alone"] - words["bits_context"]) / 10,
    }
    assert shares["mi"].max() > 0.1
    page.locator(f"#utterance-{row + 1} .position").click()
    for value, share in shares.items():
        page.select_option("#value", value)
        shown = selected(page).locator(".word")
        expect(shown).to_have_count(len(words))
        depths = shown.evaluate_all("all => all.map(one => Number(one.style.getPropertyValue('--depth')))")
        assert depths == pytest.approx((0.85 * share.clip(0, 1)).tolist(), abs=0.01)
        label, number = page.inner_text("#readout").split(" · ")[3].split(": ")
        assert label == page.inner_text("#value option:checked") and " " in label and "_" not in label
        assert number.endswith(" bits a word") != value.endswith("_norm")
        assert float(number.split()[0]) == pytest.approx(meeting_rows[value][row], abs=0.001)


def test_each_row_has_its_time_its_marks_and_its_codes(in_meeting, meeting_rows):
    times = pd.to_datetime(meeting_rows["start"], unit="s").dt.strftime("%H:%M:%S")
    times = times.str.replace(r"^00:0?|^0", "", regex=True).tolist()
    assert in_meeting.locator("#transcript .time").all_text_contents() == times
    assert times[0] == "0:00" and times[-1].startswith("1:")
    tagged = {
        "question": meeting_rows["is_question"].fillna(False),
        "backchannel": meeting_rows["is_backchannel"].fillna(False),
        "move: ask": meeting_rows["move"] == "ask",
    }
    for tag, has_it in tagged.items():
        rows = rows_of(in_meeting.locator(f"#transcript li:has(.tag:text-is('{tag}'))"))
        assert rows and rows == meeting_rows.index[has_it].tolist()
    assert rows_of(in_meeting.locator("#transcript li:has(.coded)")) == meeting_rows["move"].dropna().index.tolist()


@pytest.mark.parametrize("speaker", ["", "guest"])
def test_a_topics_heading_stays_on_the_line_that_opens_it_and_can_be_stepped_to(in_meeting, meeting_rows, speaker):
    page, openings = in_meeting, meeting_rows.drop_duplicates("topic")
    page.select_option("#speaker", speaker)
    headed = page.locator("#transcript li:has(.topic)")
    assert rows_of(headed) == openings.index.tolist()
    expect(headed.locator(".topic-label")).to_have_text(openings["topic"].tolist())
    expect(headed.locator(".who")).to_have_text(openings["speaker"].tolist())
    initiators = meeting_rows.query("topic_role == 'initiator'").drop_duplicates("topic")["speaker"]
    expect(headed.locator(".topic")).to_contain_text([f"initiator: \u2068{name}" for name in initiators])
    for topic in openings["topic"][:3]:
        page.click("#next-topic")
        expect(selected(page).locator(".topic-label")).to_have_text(topic)
        expect(selected(page)).to_be_in_viewport()
    page.press("#transcript", "T")
    assert rows_of(selected(page)) == [openings.index[1]]


@pytest.mark.parametrize("speaker", ["", "guest"])
def test_zooming_closes_in_on_what_the_transcript_shows(in_meeting, meeting_rows, speaker):
    """The selected utterance is far away, and the guest says nothing in the middle of the meeting."""
    page = in_meeting
    page.select_option("#speaker", speaker)
    page.press("#transcript", "End")
    scroll_transcript_to(page, 9)
    while page.is_enabled("#zoom-in"):
        before = plotted(page)
        page.click("#zoom-in")
        assert plotted(page) < before and plotted(page) & set(in_sight(page))
    assert len(plotted(page)) == 8
    page.click("#whole")
    assert len(plotted(page)) == meeting_rows["speaker"].str.contains(speaker).sum()


def test_the_chart_follows_the_transcripts_scrolling(in_meeting):
    page = in_meeting
    scroll_transcript_to(page, 100)
    bar = page.locator("#chart .sight").bounding_box()
    assert bar["x"] == pytest.approx(centre(page.locator("#chart [data-row='100']"))[0], abs=4)
    page.click("#zoom-in")
    page.click("#zoom-in")
    for row in (250, 20):
        assert row not in plotted(page)
        scroll_transcript_to(page, row)
        assert set(in_sight(page)) <= plotted(page)


def test_trying_a_speaker_keeps_the_reading_place(in_meeting):
    page = in_meeting
    scroll_transcript_to(page, 150)
    page.click("#utterance-153 .position")
    reading = in_sight(page)
    for speaker in ("guest", "chair", "clerk", ""):
        page.select_option("#speaker", speaker)
    assert in_sight(page) == reading and rows_of(selected(page)) == [152]


def test_a_chosen_speaker_outlasts_a_search_and_a_change_of_dialogue(page, analysed):
    rows = analysed[1].utterances.query("speaker == 'follower'")
    found = rows[rows["text"].str.contains(r"\bthe\b", case=False)]
    assert found["dialogue"].nunique() > 1
    page.select_option("#speaker", "follower")
    page.select_option("#scope", "all")
    page.fill("#search", "the")
    page.press("#search", "Shift+Enter")
    expect(page.locator("#matches")).to_have_text(f"{len(found)} of {len(found)}")
    expect(page.locator("#dialogue")).to_have_value(found["dialogue"].iloc[-1])
    expect(page.locator("#speaker")).to_have_value("follower")
    page.select_option("#dialogue", NAME)
    expect(page.locator("#speaker")).to_have_value("follower")


def test_search_finds_whole_words_however_they_are_punctuated(in_meeting, meeting_rows):
    page = in_meeting
    cases = {  # what is typed: a pattern for the utterances that it must find, and the words marked in the first
        "er": (r"\ber\b", ["er"]),
        "right ok": (r"\bright,? ok\b", ["Right,", "OK."]),
        "I'm": (r"\bI['’]m\b", ["I’m"]),
        "i’m near": (r"\bI'm near\b", ["I'm", "near"]),
        "cafe": (r"\bcaf[eé]", ["café"]),
        "eau": (r"\beau\b", ["l’eau"]),
        "riv*": (r"\briv", ["river"]),
        "*ver": (r"ver\b", ["river"]),
        "们走": ("们走", ["们", "走"]),
        "🙂": ("🙂", ["well 🙂"]),
    }
    for typed, (pattern, words) in cases.items():
        rows = meeting_rows.index[meeting_rows["text"].str.contains(pattern, case=False)]
        page.fill("#search", typed)
        expect(page.locator("#matches")).to_have_text(re.compile(f"^{len(rows)} match"))
        expect(page.locator(f"#utterance-{rows[0] + 1} .found")).to_have_text(words)


def test_right_to_left_text_runs_from_the_right(page):
    words = page.locator("#utterance-4 .word")
    expect(words).to_have_count(4)
    assert words.first.bounding_box()["x"] > words.last.bounding_box()["x"]


def test_search_goes_through_every_dialogue_and_ignores_case_and_points(page, analysed):
    found = analysed[1].utterances[analysed[1].utterances["text"].str.contains(r"\bmiddle\b")]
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
    page.fill("#search", ".+")
    expect(page.locator("#matches")).to_have_text("No match")


def test_typing_marks_words_and_moves_nobody_and_a_search_can_stay_in_its_dialogue(page, analysed):
    go_to_flatbread(page)
    page.select_option("#scope", "all")
    page.locator("#search").press_sequentially("bookx")
    expect(page.locator("#matches")).to_have_text("No match")
    expect_flatbread(page, analysed)
    page.select_option("#scope", "here")
    page.fill("#search", "the")
    count = analysed[1].utterances.query("dialogue == 'flatbread'")["text"].str.contains(r"(?i)\bthe\b").sum()
    expect(page.locator("#matches")).to_have_text(f"{count} matches")
    assert {word.lower() for word in page.locator("#transcript .found").all_inner_texts()} == {"the"}
    page.press("#transcript", "End")
    page.press("#search", "Enter")
    expect(page.locator("#matches")).to_have_text(f"1 of {count}")
    expect(page.locator("#dialogue option:checked")).to_have_text("flatbread")


def test_the_place_is_kept_by_a_reload_by_back_and_in_a_link(page, analysed):
    go_to_flatbread(page)
    page.select_option("#value", "h_alone")
    page.click("#zoom-in")
    word = selected(page).locator(".word").nth(1)
    word.click()
    page.fill("#search", "the & a")
    page.select_option("#scope", "all")
    address, drawn, text = page.url, plotted(page), word.inner_text()
    ways = [  # of leaving, and of coming back
        (lambda: page.goto("about:blank"), lambda: page.goto(address)),
        (lambda: None, page.reload),
        (lambda: page.goto("about:blank"), page.go_back),
        (lambda: page.select_option("#dialogue", "meeting"), page.go_back),
        (lambda: page.click("nav a[href='#methods']"), page.go_back),
        (lambda: page.click("nav a[href='#methods']"), page.reload),
    ]
    for leave, come_back in ways:
        leave()
        come_back()
        expect_flatbread(page, analysed)
        expect(page.locator("#transcript .current")).to_have_text(text)
        assert [page.input_value(f"#{name}") for name in ("value", "search", "scope")] == ["h_alone", "the & a", "all"]
        assert plotted(page) == drawn and page.title().startswith("flatbread")
        expect(page.locator("#methods") if page.url.endswith("#methods") else selected(page)).to_be_in_viewport()


def test_a_link_to_something_that_is_not_here_says_so(in_meeting):
    page, address = in_meeting, in_meeting.url
    expect(page.locator("#notice")).to_be_hidden()
    for part in ("utterance", "speaker", "value", "topics", "dialogue"):
        page.goto(f"{address}&{part}=9999&zoom=900-5")
        expect(page.locator("#notice")).to_contain_text(f"the {part} “\u20689999")
        expect(page.locator("#notice")).to_be_in_viewport()
    expect(page.locator("#utterance-3 .who")).to_have_text(NAME)
    page.select_option("#dialogue", "bookcase")
    expect(page.locator("#notice")).to_be_hidden()


def test_a_tap_near_a_peak_selects_the_peak(phone, meeting_rows):
    """The points are a pixel apart, and the finger lands a little low, among the peak's neighbours."""
    marks = phone.locator("#chart .peak")
    peaks = rows_of(marks)
    assert sorted(peaks) == meeting_rows.index[meeting_rows["is_peak"].fillna(False)].tolist()
    places = np.array(marks.evaluate_all("all => all.map(one => [one.getBBox().x, one.getBBox().y])"))
    apart = [row for row, place in zip(peaks, places, strict=True) if np.sort(np.hypot(*(places - place).T))[1] > 16]
    assert len(apart) >= 3
    for row in apart[:3]:
        phone.locator("#chart").scroll_into_view_if_needed()
        x, y = centre(phone.locator(f"#chart [data-row='{row}']"))
        phone.touchscreen.tap(x + 3, y + 6)
        expect(selected(phone)).to_have_attribute("data-row", str(row))
        expect(selected(phone)).to_be_in_viewport()


def test_a_finger_zooms_sideways_scrolls_the_page_upwards_and_taps_a_word(phone, meeting_rows):
    (left, y), (right, _) = (centre(phone.locator(f"#chart [data-row='{row}']")) for row in (100, 200))
    swipe(phone, (left, y), (right, y + 8))
    zoomed = plotted(phone)
    assert (min(zoomed), max(zoomed)) == pytest.approx((100, 200), abs=2) and in_sight(phone)[0] == min(zoomed)
    scrolled = phone.evaluate("scrollY")
    swipe(phone, (left, y), (left + 8, y - 100))
    assert phone.evaluate("scrollY") > scrolled + 40 and plotted(phone) == zoomed
    phone.locator("#utterance-104 .word").first.tap()
    expect(phone.locator("#tip")).to_contain_text("bits in context")
    expect(phone.locator("#readout")).to_contain_text(meeting_rows["text"][103].split()[0])


@pytest.mark.parametrize("width", [390, 500])
def test_a_button_stays_under_the_pointer_for_the_next_click(page, width):
    """The search leads through dialogues whose menus differ in width."""
    page.set_viewport_size({"width": width, "height": 600})
    page.select_option("#scope", "all")
    page.fill("#search", "middle")
    for button in ("#next-match", "#next-peak", "#next-topic"):
        page.locator(button).evaluate("one => one.scrollIntoView({block: 'center'})")
        place, visited = centre(page.locator(button)), set()
        for _ in range(3):
            page.mouse.click(*place)
            assert centre(page.locator(button)) == pytest.approx(place, abs=1)
            expect(selected(page)).to_be_in_viewport()
            visited.add(selected(page).text_content())
        assert len(visited) == 3
        page.select_option("#dialogue", "meeting")
        page.press("#transcript", "Home")


def test_without_text_the_explorer_works_and_shows_no_word_code_or_date(visit, tmp_path):
    table = pd.read_csv(TALKS / "bakery.csv").assign(dialogue="zqx")
    table = table.assign(
        **table[["speaker", "topic", "text"]].add(" zqx?"), move=np.resize(["zqxa", "zqxb"], len(table))
    )
    table[["start", "end"]] += 1_700_000_000
    infotalk.analyze(table, output=tmp_path, codes="move", no_text=True, no_figures=True, **QUICK)
    page = visit(tmp_path / "report.html", "#explorer?search=zqx&scope=all")
    page.select_option("#speaker", "speaker 2")
    page.click("#next-topic")
    page.press("#transcript", "ArrowDown")
    expect(page.locator("#readout")).to_contain_text(re.compile("Utterance 2 .*speaker 2.* 0:07"))
    assert "utterance=2" in page.url and "zqx" not in page.url + page.content() + page.evaluate("history.state.place")
    assert "17000000" not in page.text_content("#data")
    expect(page.locator("#explorer :is(.tag, .word, #search)")).to_have_count(0)


@pytest.mark.parametrize("width", [360, 820, 1280])
def test_names_and_menus_are_whole_and_a_chosen_utterance_is_on_screen(page, width):
    page.set_viewport_size({"width": width, "height": 480})
    page.select_option("#dialogue", label="bookcase")
    name = page.locator("#utterance-1 .who")
    expect(name).to_have_text(LONG_NAME)
    assert name.evaluate("one => one.scrollWidth <= one.clientWidth && one.offsetHeight < 30")
    natural = "one => one.parentElement.appendChild(Object.assign(one.cloneNode(true), {style: 'position: fixed; width: auto; max-width: none'})).offsetWidth"  # noqa: E501
    for menu in page.locator("#explorer select").element_handles():
        assert menu.evaluate("one => one.offsetWidth") >= min(menu.evaluate(natural), width - 32)
    page.locator("#chart").evaluate("one => one.scrollIntoView({block: 'end'})")
    page.locator("#chart [data-row='20']").click(force=True)
    expect(selected(page)).to_be_in_viewport(ratio=0.9)


def test_peaks_are_marked_only_in_the_value_that_they_were_found_in(page):
    expect(page.locator("#chart .peak")).not_to_have_count(0)
    page.select_option("#value", "h_alone")
    expect(page.locator("#chart .peak")).to_have_count(0)
    expect(page.locator("#transcript")).not_to_contain_text("▲")
    expect(page.locator("#chart .axis")).to_have_text("bits a word")


def test_rows_without_words_say_so_and_automatic_topics_have_their_words(page, analysed):
    expect(page.locator("#utterance-6 .said")).to_have_text("(no words)")
    page.select_option("#topics", "automatic")
    words = analysed[1].utterances["topic_auto_words"][0]
    expect(page.locator("#utterance-1 .topic-label")).to_contain_text(f"Automatic topic 1: {words}")


def test_no_mean_crosses_a_silence_and_a_drag_zooms(in_meeting, meeting_rows):
    page = in_meeting
    page.select_option("#speaker", "guest")
    expect(page.locator("#chart .mean")).to_have_count(2)
    assert rows_of(page.locator("#transcript li:not(.of-another)")) == list(
        meeting_rows.query("speaker == 'guest'").index
    )
    page.select_option("#speaker", "")
    for row, act in ((100, page.mouse.down), (150, page.mouse.up)):
        box = page.locator(f"#chart [data-row='{row}']").bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"])
        act()
    assert (min(plotted(page)), max(plotted(page))) == pytest.approx((100, 150), abs=1)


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
    expect(selected(page)).to_contain_text(f"value: {table['value'].iloc[-1]}")
    expect(page.locator("#search")).to_be_hidden()
    expect(page.locator("#keys")).not_to_contain_text(re.compile("words|search"))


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
    assert texts["methods-text"].split() == page.text_content("#methods-text").split()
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

"""The report's first screen and the terminal's summary: the answer first, in one order."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import infotalk
from infotalk.catalogue.registry import COMMANDS
from infotalk.cli.show import show
from infotalk.report import contents
from infotalk.report.overview import overview

TALKS = Path(__file__).parents[2] / "examples" / "talks"


def overview_of(result):
    return overview(result.tables, result.run, contents.findings(result.tables, result.run))


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("overview")
    result = infotalk.analyze(TALKS, output=folder, model="ngram", tagger="none", draws=9, no_figures=True, quiet=True)
    return result, (folder / "report.html").read_text("utf-8")


def text_of(markup):
    return html.unescape(re.sub(r"<[^>]+>", "", markup))


def test_the_first_screen_has_only_what_was_found_and_the_largest_first(analysed):
    claims = analysed[0].claims.set_index("sentence")
    shown = claims.loc[[one.sentence for one in overview_of(analysed[0]).found]]
    sizes = (claims["estimate"] / claims["negligible"]).abs()[claims["verdict"] == "found"]
    assert 2 <= len(shown) <= 6 and set(shown["verdict"]) == {"found"}
    assert sizes[shown.index].is_monotonic_decreasing
    uptake = claims.query("claim == 'uptake' and verdict == 'found'")
    assert len(uptake) == 3 and list(shown.index.intersection(uptake.index)) == [uptake["p"].idxmin()]


def test_one_dialogue_is_told_once_why_nothing_is_tested():
    result = infotalk.analyze(TALKS / "bakery.csv", model="ngram", tagger="none", draws=9, quiet=True)
    told = [one.question for one in overview_of(result).not_found]
    (shared,) = [line for line in told if re.match(r"\d+ claims in \d+ sections, since", line)]
    reasons = result.claims["why"].dropna().unique()
    assert [sum(reason in line for line in told) for reason in reasons if reason in shared] == [1]


def test_the_page_and_the_terminal_tell_it_in_the_same_order(analysed, capsys):
    result, page = analysed
    summary = overview_of(result)
    lines = [*summary.lead["corpus"], *summary.lead["roles"], *(one.sentence for one in summary.found)]
    lines += [one.question[1:] for one in summary.not_found]
    assert "the role giver has" in lines[1] and summary.not_found
    show(result, COMMANDS["analyze"], None, quiet=False)
    for told in (text_of(page.partition('<section id="findings">')[0]), capsys.readouterr().err):
        places = [told.index(line) for line in lines]
        assert places == sorted(places)


def test_each_claim_of_a_section_has_its_verdicts_mark_and_diagnostics_are_folded(analysed):
    result, page = analysed
    findings = page.partition('<section id="findings">')[2]
    marked = {text_of(line): mark for mark, line in re.findall(r'<b class="mark (\w+)">.*?</b> (.*?)</li>', findings)}
    told = result.claims[result.claims["sentence"].isin(result.findings())]
    assert marked == dict(zip(told["sentence"], told["verdict"], strict=True)) and len(set(marked.values())) > 2
    assert "tokens are unknown" in text_of(findings)
    assert "tokens are unknown" not in text_of(re.sub(r"<details>.*?</details>", "", findings, flags=re.DOTALL))


def test_a_command_on_a_result_tells_only_what_it_added(analysed, capsys):
    show(infotalk.peaks(analysed[0], tagger="none", quiet=True), COMMANDS["peaks"], None, quiet=False)
    told = capsys.readouterr().err
    assert "peak" in told and "the role giver" not in told and "strangers" not in told


def test_the_summary_tells_doubts_about_the_input_before_the_findings(cli, tmp_path):
    (tmp_path / "broken.csv").write_text("no,such\n1,2\n")
    quick = ["--model", "ngram", "--tagger", "none", "--draws", "0", "--skip-bad"]
    status, _, told = cli("analyze", TALKS / "bakery.csv", tmp_path / "broken.csv", *quick)
    assert status == 0 and told.index("broken.csv") < told.index("Not tested")


def test_what_was_not_found_about_an_outcome_is_told_of_the_whole_talk_and_the_methods_have_every_test(tmp_path):
    rng, rows = np.random.default_rng(0), pd.RangeIndex(24 * 30)
    table = pd.DataFrame({"dialogue": rows // 30, "speaker": rows % 2, "value": rng.normal(size=len(rows))})
    table = table.assign(act=rng.choice(["ask", "tell"], len(rows)), score=rng.normal(size=24).repeat(30))
    quick = {"draws": 0, "permutations": 9, "no_figures": True, "quiet": True}
    result = infotalk.analyze(table, target="score", first="20u,all", by_label="act", output=tmp_path, **quick)
    (told,) = (one.question for one in overview_of(result).not_found if one.step == "prediction")
    assert "from the whole talk" in told
    methods = (tmp_path / "report.html").read_text("utf-8").partition('id="methods-text"')[2]
    assert all(words in methods for words in ("Evenness", "Each label", "the first 20 utterances", "negligible"))

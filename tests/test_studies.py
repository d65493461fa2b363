"""The replication studies: their pages hold the tables that they write, and their own analyses find known answers."""

import importlib
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import infotalk

ROOT = Path(__file__).parents[1]
STUDIES = {path.stem: path.read_text("utf-8") for path in (ROOT / "studies").glob("*.py")}
PAGE_OF = {name: page[1] for name, code in STUDIES.items() if (page := re.search(r'\bPage\("([^"]+)"', code))}


@pytest.fixture
def study(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "studies")
    return importlib.import_module


@pytest.mark.parametrize("page", sorted(path.name for path in (ROOT / "docs/replication").glob("*.md")))
def test_a_page_has_the_tables_that_its_studies_write_and_names_their_release(page, study):
    code = "".join(STUDIES[name] for name in PAGE_OF if PAGE_OF[name] == page)
    places = list(study("pages").MARKED_TABLE.finditer((ROOT / "docs/replication" / page).read_text("utf-8")))
    assert sorted(place["name"] for place in places) == sorted(re.findall(r'\.write\(\s*"([^"]+)"', code))
    for place in places:
        assert re.fullmatch(r"\n(\|.*\|\n){3,}\n\*Made by infotalk \d[\w.]*\.\*\n", place["table"]), place["name"]


def test_make_replicate_runs_every_study_that_has_a_page(study):
    listed = re.search(r"^STUDIES \?= (.*)", (ROOT / "Makefile").read_text("utf-8"), re.MULTILINE)[1].split()
    assert sorted(listed) == sorted(PAGE_OF)
    assert all(callable(study(name).main) for name in listed)


def test_a_table_replaces_only_its_own_place(study, tmp_path, monkeypatch):
    pages = study("pages")
    monkeypatch.setattr(pages, "PAGES", tmp_path)
    layout = "Before\n<!-- table: a -->\n{}<!-- end -->\nBetween\n<!-- table: ab -->\nother\n<!-- end -->\n"
    path = tmp_path / "page.md"
    path.write_text(layout.format("old\n"), "utf-8")
    table = pd.DataFrame({"H(S|C)": [-0.034, -0.001, 10.5, np.nan], "n": [1, 2, 3, 4]})
    pages.Page("page.md", only_print=True).write("a", table)
    with pytest.raises(LookupError, match="table: missing"):
        pages.Page("page.md").write("missing", table)
    assert path.read_text("utf-8") == layout.format("old\n")
    pages.Page("page.md").write("a", table)
    rows = "| H(S\\|C) | n |\n|---|---|\n| −.03 | 1 |\n| .00 | 2 |\n| 10.50 | 3 |\n|  | 4 |\n"
    assert path.read_text("utf-8") == layout.format(f"\n{rows}\n*Made by infotalk {infotalk.__version__}.*\n")


def test_a_kept_result_is_not_made_again(study, tmp_path, monkeypatch):
    pages = study("pages")
    monkeypatch.setattr(pages, "WORK", tmp_path)
    first = pages.kept("talk", infotalk.read, ROOT / "examples/talks", quiet=True)
    again = pages.kept("talk", lambda **_: pytest.fail("it was made again"))
    pd.testing.assert_frame_equal(first.utterances, again.utterances)


def test_a_joke_is_counted_whatever_else_its_label_says(study):
    topics = ["donkey joke", "blague 2 frog joke EP", "holidays", None]
    bits = [1.0, 3.0, 8.0, 10.0]
    table = pd.DataFrame({"dialogue": "d", "topic": topics, "bits_alone": bits, "bits_context": bits, "n_words": 1})
    costs = study("maes").joke_cost(SimpleNamespace(utterances=table)).set_index("talk")
    assert costs["in context"].to_dict() == {"the two jokes": 2.0, "the rest": 9.0}


def test_overlap_is_high_only_in_the_band_where_two_series_share_a_cycle(study):
    time = np.arange(200)
    a, b = (np.cos(2 * np.pi * 0.1 * time) + np.cos(2 * np.pi * fast * time) for fast in (0.3, 0.4))
    overlaps = study("xu_reitter_rhythms").band_overlaps(a[None], b[None])
    assert overlaps["slow"].item() > 0.95 and overlaps["fast"].item() < 0.05


def test_the_jackknife_of_a_mean_is_the_standard_error_over_units(study):
    values, units = pd.Series(np.random.default_rng(0).normal(size=40)), pd.Series(np.arange(40) % 8)
    expected = values.mean(), values.groupby(units).mean().sem()
    assert study("xu_reitter_rhythms").jackknife(pd.Series.mean, values, units) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("owner", "expected"),
    [("participant", [1, 1, 1, 0]), ("dialogue", [0, 0, 0, 1]), ("map", [0, 0, 0, 0]), ("speaker", [0, 0, 0, 0])],
)
def test_a_planted_rhythm_is_given_to_its_owner_and_not_to_a_map_or_a_role(owner, expected, study):
    """The design is the Map Task's: each of four people gives one map twice, and follows twice."""
    rhythms, rng = study("xu_reitter_rhythms"), np.random.default_rng(0)
    givers_and_followers = [(0, 3), (1, 2), (2, 0), (3, 1), (2, 1), (3, 0), (0, 2), (1, 3)]
    speakers = pd.DataFrame(
        (f"{quad}-{talk}", role, f"{quad}-{person}", quad, f"{quad // 4}-{pair[0]}")
        for quad in range(48)
        for talk, pair in enumerate(givers_and_followers)
        for role, person in zip("gf", pair, strict=True)
    ).set_axis(["dialogue", "speaker", "participant", "quad", "map"], axis=1)
    owners, names = pd.factorize(speakers[owner])
    carry_over = rng.uniform(-0.6, 0.6, len(names))[owners]
    shares = np.array([rhythms.band_shares(lfilter([1], [1, -share], rng.normal(size=100))) for share in carry_over])
    likeness = rhythms.likeness_beyond_strangers(speakers, shares).mean().to_numpy()
    planted = np.array(expected, bool)
    assert (likeness[planted] > 0.3).all() and (np.abs(likeness[~planted]) < 0.15).all()

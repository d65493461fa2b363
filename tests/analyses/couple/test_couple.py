"""A user's own measures of two speakers."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from battery.own import echoed_words, length_gap, shared_words

import infotalk
from infotalk import InfotalkError

EXAMPLES = Path(__file__).parents[3] / "examples"
QUICK = {"draws": 5, "quiet": True}


@pytest.fixture(scope="module")
def scored():
    return infotalk.alignment(infotalk.score(EXAMPLES / "talks", model="ngram"), tagger="none", draws=0)


@pytest.mark.slow
def test_each_form_gets_its_controls_and_its_real_value(scored):
    measures = {
        "words": shared_words,
        "echo": echoed_words,
        "gap": length_gap,
        "step": lambda a, b: np.corrcoef(a["n_words"][:10], b["n_words"][:10])[0, 1],
        "own_bits": lambda a, b: a["h_alone"].mean(),
        "reuse": lambda a, b: a["lexrep_rate"].mean() - b["lexrep_rate"].mean(),
    }
    result = infotalk.couple(scored, measures=measures, **QUICK)
    kinds = ["speakers", "order", "amounts", "order of lengths", "one speaker", "speakers"]
    assert list(result.run["details"]["couple"]["kinds"].values()) == kinds
    claims = result.claims.set_index("measure").loc[list(measures)]
    assert (claims["verdict"] == "untested").tolist() == [False] * 4 + [True] * 2
    assert "it reads lexrep" in claims.loc["reuse", "sentence"]
    for pair in result.pairs.itertuples():
        rows = scored.utterances[scored.utterances["dialogue"] == pair.dialogue]
        a, b = (rows[rows["speaker"] == name] for name in (pair.speaker_a, pair.speaker_b))
        assert (pair.words, pair.echo) == pytest.approx((shared_words(a, b), echoed_words(a, b)))


@pytest.mark.slow
def test_a_moved_utterance_keeps_its_duration_and_a_function_cannot_change_the_talk(scored):
    durations = set()

    def meddling(a, b):
        durations.update(zip(b["text"], (b["end"] - b["start"]).round(3), strict=True))
        value, a["text"] = echoed_words(a, b), ""
        return value

    result, table = infotalk.couple(scored, measures={"echo": meddling}, **QUICK), scored.utterances
    assert durations == set(zip(table["text"], (table["end"] - table["start"]).round(3), strict=True)) & durations
    assert result.pairs["echo"].equals(infotalk.couple(scored, measures={"echo": echoed_words}, **QUICK).pairs["echo"])


def test_topics_stay_at_their_places(scored):
    table, seen = scored.utterances[["dialogue", "speaker", "text", "position"]], set()

    def watching(a, b):
        seen.update(zip(b["position"] // 5, b["topic"].astype(int), strict=True))
        return shared_words(a, b)

    infotalk.couple(table.assign(topic=table["position"] // 5), measures={"words": watching}, **QUICK)
    assert len(seen) > 1 and all(place == topic for place, topic in seen)


@pytest.mark.slow
def test_pauses_are_untested_and_the_sentences_say_what_was_asked_of_the_rest(scored):
    def pause(a, b):
        both = pd.concat([a, b]).sort_values("start")
        return (both["start"] - both["end"].shift()).abs().mean()

    def rate(a, b):
        return np.subtract(*(one["n_words"].sum() / (one["end"] - one["start"]).sum() for one in (a, b)))

    def pairs_of_words(a, b):
        of_a, of_b = (set(pairwise(" ".join(one["text"]).split())) for one in (a, b))
        return len(of_a & of_b) / len(of_a | of_b)

    result = infotalk.couple(scored, measures={"pause": pause, "rate": rate, "runs": pairs_of_words}, **QUICK)
    claims = result.claims.set_index("measure")
    assert claims.loc["pause", "verdict"] == "untested" and "pauses or overlaps" in claims.loc["pause", "sentence"]
    assert claims.loc["rate", "p"] <= 1 and "allowing for utterances' lengths" in claims.loc["rate", "sentence"]
    assert "Only an effect of order was tested for runs," in " ".join(result.findings())


@pytest.mark.slow
def test_it_has_a_place_in_compare_predict_and_a_folder(scored, tmp_path):
    infotalk.couple(scored, measures={"gap": length_gap}, output=tmp_path, **QUICK)
    options = {"metadata": EXAMPLES / "conditions.csv", "by": "condition", "measures": "gap", "draws": 0}
    stored = infotalk.compare(tmp_path, **options)
    changed = infotalk.compare(tmp_path, couple={"gap": lambda a, b: 2 * length_gap(a, b)}, **options)
    np.testing.assert_allclose(changed.dialogues["gap"], 2 * stored.dialogues["gap"])
    assert "gap" in set(stored.comparisons["measure"])
    predicted = infotalk.predict(tmp_path, outcomes=EXAMPLES / "outcomes.csv", permutations=0, tagger="none")
    assert {"gap", "h_alone"} <= set(predicted.effects["measure"])


@pytest.mark.parametrize(
    ("measures", "message"),
    [
        (None, "need their functions"),
        ([length_gap], "a dict from names to functions"),
        ({"gap": lambda a, b: a["n_words"]}, "returned a Series"),
        ({"n_words": length_gap}, "Rename"),
        ({"gap_ab": length_gap}, "Rename"),
        ({"uptake": length_gap}, "name of a built-in"),
        ({"gap": lambda a, b: np.random.default_rng().random()}, "two values for the same talk"),
    ],
)
def test_a_slip_is_named(measures, message):
    with pytest.raises(InfotalkError, match=message):
        infotalk.couple(EXAMPLES / "talks", measures=measures, **QUICK)


def test_a_later_step_does_not_overwrite_it_and_a_functions_error_says_whose_it_is():
    with pytest.raises(InfotalkError, match="name of a built-in"):
        infotalk.spectra(
            infotalk.couple(EXAMPLES / "talks", measures={"pso_length": length_gap}, **QUICK), model="ngram"
        )
    with pytest.raises(KeyError, match="your measure 'bits', whose tables have"):
        infotalk.couple(EXAMPLES / "talks", measures={"bits": lambda a, b: a["h_alone"].mean()})

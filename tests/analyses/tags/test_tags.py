import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
import pytest
from paired import script

import infotalk
from infotalk.errors import ModelError
from infotalk.models.tagging import tagger
from infotalk.models.tagging.pipeline import load_pipeline
from infotalk.models.tagging.tagsets import universal_tags

TALKS = Path(__file__).parents[3] / "examples" / "talks"

needs_spacy = pytest.mark.skipif(
    not find_spec("en_core_web_sm") and os.environ.get("CI") != "true", reason="spaCy's en_core_web_sm is not installed"
)


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("PRON AUX PART VERB", "PRON AUX PART VERB"),
        ("PRP$ NNS VBD MD", "PRON NOUN VERB AUX"),
        ("pro:sub n:prop part v co", "PRON NOUN VERB VERB INTJ"),
    ],
)
def test_tag_sets_become_universal(tags, expected):
    found = universal_tags(pd.Categorical([*tags.split(), "???", None]))
    assert list(found[:-2]) == expected.split()
    assert found[-2:].isna().all()


def test_chats_own_tags_give_trigram_rules(tmp_path):
    lines = [
        "@UTF8\n@Begin\n@Languages:\teng\n@Participants:\tCHI Target_Child, MOT Mother",
        "*MOT:\tsee the dog .\n%mor:\tv|see det:art|the n|dog .",
        "*CHI:\twant a big cat .\n%mor:\tv|want det:art|a adj|big n|cat .\n@End\n",
    ]
    (tmp_path / "talk.cha").write_text("\n".join(lines), "utf-8")
    result = infotalk.alignment(tmp_path / "talk.cha")
    assert result.run["details"]["tags"]["source"] == "input"
    assert list(result.utterances["synrep_partner_count"]) == [0, 2]  # the openings `v` and `v det`
    assert result.utterances["pos_cosine"][1] == pytest.approx(2 / 12**0.5)


@needs_spacy
def test_spacys_tags_and_rules_stay_with_their_words():
    table = script("A: I don't  see the mill , sorry", "B: ...", "B: you pass a bridge")
    result = infotalk.alignment(table, language="en")
    words = result.words.set_index("word")
    assert list(words.loc[["don't", "see", "you", "bridge"], "pos"]) == ["AUX", "VERB", "PRON", "NOUN"]
    assert words.loc["pass", "dependency_rule"] == "nsubj VERB dobj"
    assert result.utterances["synrep_partner_count"][2] == 1  # det NOUN
    assert "tagger:en_core_web_sm@" in result.signature


@needs_spacy
def test_a_wrong_pipeline_is_named():
    with pytest.raises(ModelError, match="spacy download xx_nothing"):
        infotalk.alignment(script("A: yes", "B: no"), tagger="xx_nothing")


def test_without_any_tags_the_summary_says_how_to_get_them():
    result = infotalk.alignment(script("A: sut wyt ti", "B: da iawn"), language="cy")
    assert "synrep_rate" not in result.dialogues
    assert "%mor" in result.findings()[-1]
    assert "spacy download" in result.findings()[-1]


def test_an_utterance_column_may_hold_a_tag_for_each_word():
    table = script("A: the old mill", "B: what", "A: a big lake", "B: the lake", pos=["D A N", "", "D A N", "D N"])
    result = infotalk.alignment(table)
    assert list(result.words["pos"].fillna("?")) == list("DAN?DANDN")
    assert list(result.utterances["synrep_self_count"]) == [0, 0, 3, 0]
    assert "1 of the utterances" in set(result.notes["where"])


def test_a_bilingual_corpus_is_not_parsed_as_one_language():
    texts = ["I think that we should go to the station", "pues no sé"] * 20
    table = pd.DataFrame({"dialogue": "d", "speaker": ["A", "B"] * 20, "text": texts, "language": ["en", "es"] * 20})
    result = infotalk.alignment(table, draws=0)
    assert "pos" not in result.words
    assert "a tagger knows one language" in " ".join(result.notes["why"])


def tags_from_spacy_alone(language, text):
    """Token by token, for a text whose words are parted by single spaces."""
    rows = [[None, None] for _ in text.split()]
    for token in language(text):
        if any(map(str.isalnum, token.text)):
            left, right = ([one.dep_ for one in side if not one.is_punct] for side in (token.lefts, token.rights))
            row = rows[text.count(" ", 0, token.idx)]
            row[0] = row[0] or token.pos_
            row[1] = row[1] or (" ".join([*left, token.pos_, *right]) if left or right else None)
    return rows


@needs_spacy
@pytest.mark.parametrize("has_stand_ins", [True, False])
def test_the_tags_are_those_of_spacy_itself(has_stand_ins, monkeypatch):
    import spacy

    said = pd.concat(pd.read_csv(file)["text"] for file in sorted(TALKS.glob("*.csv"))[:3]).tolist()
    # A rule on two tokens must not reach from one text into the next.
    said += ["there is a mill", "and there", "is it", "I'm gonna say it's not what they'd have done", "yes", "yes"]
    texts = pd.Series([" ".join(word for word in text.split() if word[0].isalnum()) for text in said])
    pipeline = load_pipeline("en_core_web_sm")
    assert pipeline.vectors and pipeline.rules
    if not has_stand_ins:
        monkeypatch.setattr(pipeline, "vectors", None)
        monkeypatch.setattr(pipeline, "rules", None)
    monkeypatch.setattr(tagger, "_AT_ONCE", 300)
    language = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
    expected = [row for text in texts for row in tags_from_spacy_alone(language, text)]
    found = tagger.tag_words(texts, "en_core_web_sm")
    pd.testing.assert_frame_equal(found, pd.DataFrame(expected, columns=list(found), dtype="str"))


@needs_spacy
@pytest.mark.slow
def test_only_the_command_line_keeps_torch_from_spacy():
    load = "from infotalk.models.tagging.pipeline import load_pipeline; load_pipeline('en_core_web_sm');"
    check = "import sys; print('torch' in sys.modules); import torch"
    own = "from infotalk.process import own_the_process; own_the_process();"
    answers = [subprocess.check_output([sys.executable, "-c", first + load + check]).strip() for first in ("", own)]
    assert answers == [b"True", b"False"]

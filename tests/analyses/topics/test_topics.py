from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from topical import topical_talk

import infotalk
from infotalk.analyses.topics import segmenter
from infotalk.analyses.topics.report import methods
from infotalk.errors import ModelError

PACO_CHEESE = "data/paco_cheese/paco-cheese.csv"


def at_two(result):
    return result.boundaries.query("tolerance == 2").set_index("method")


def test_episodes_are_runs_of_a_label_once_transitions_and_blanks_are_set_aside():
    labels = ["a", "transition", "a", None, "b", "b", "a", "a"]
    table = pd.DataFrame(
        {"dialogue": list("1111111" + "2"), "speaker": list("ABBABAAB"), "text": "so", "topic": labels}
    )
    result = infotalk.topics(table)
    assert result.utterances["topic_episode"].fillna(0).tolist() == [1, 0, 1, 0, 2, 2, 3, 1]
    assert result.utterances["topic_position"].fillna(0).tolist() == [1, 0, 2, 0, 1, 2, 1, 1]
    assert "".join(result.utterances["topic_role"].str[0].fillna("-")) == "i-r-irii"
    assert result.dialogues["n_topics"].tolist() == [3, 1]


def test_paco_cheese_has_its_authors_episodes_and_roles_and_is_segmented_far_above_chance(shared):
    result = infotalk.topics(shared / PACO_CHEESE)
    rows, ours = result.utterances, at_two(result).loc["cohesion"]
    assert result.dialogues["n_topics"].sum() == 268
    assert (
        rows["topic_role"].map({"initiator": "g", "responder": "f"}).fillna("").eq(rows["theme_role"].fillna("")).all()
    )
    assert at_two(result).loc["learned", "f1"] > ours["f1"] >= max(0.28, 1.8 * ours["f1_chance"])


@pytest.mark.parametrize("corpus", ["ami/meetings.csv", "maptask/moves.csv"])
def test_the_default_beats_texttiling(shared, corpus):
    f1 = at_two(infotalk.topics(shared / "data" / corpus, topic_method="cohesion"))["f1"]
    assert f1["cohesion"] > 1.5 * f1["texttiling"]


def test_automatic_topics_owe_nothing_to_scores_nor_without_learning_to_labels():
    table = topical_talk()
    scored = infotalk.topics(infotalk.score(table, model="ngram"), topic_method="cohesion")
    bare = infotalk.topics(table.drop(columns="topic"))
    assert scored.utterances["topic_auto"].equals(bare.utterances["topic_auto"])
    assert "boundaries" not in bare.tables and "topic_role" not in bare.utterances


def test_a_later_command_keeps_the_method_unless_told_otherwise():
    tiled = infotalk.topics(topical_talk(), topic_method="texttiling")
    assert infotalk.topics(tiled).utterances["topic_auto"].equals(tiled.utterances["topic_auto"])
    changed = infotalk.topics(tiled, topic_method="cohesion")
    fresh = infotalk.topics(topical_talk(), topic_method="cohesion")
    assert changed.utterances["topic_auto"].equals(fresh.utterances["topic_auto"])
    assert "topic_method:cohesion" in changed.signature


def test_skip_through_drops_the_opening_and_renumbers():
    table = topical_talk(dialogues=2, rows=5)
    table.loc[5:9, "topic"] = "The Frog Joke, read"
    result = infotalk.topics(table, skip_through="frog joke")
    assert result.utterances["text"].tolist() == table["text"][10:].tolist()
    assert result.utterances["position"][0] == result.words["position"][0] == 1
    assert "d1" in result.notes.query("what == '--skip-through'")["where"].tolist()
    with pytest.raises(infotalk.InfotalkError, match="leaves no utterances"):
        infotalk.topics(table, skip_through="t3")
    with pytest.raises(infotalk.InfotalkError, match="needs topic labels"):
        infotalk.topics(table.drop(columns="topic"), skip_through="t3")


@pytest.mark.parametrize("column", [{"topic_position": 0}, {"topic_role": "g"}])
def test_given_positions_and_roles_are_checked(column):
    with pytest.raises(infotalk.InfotalkError, match=next(iter(column))):
        infotalk.topics(topical_talk(dialogues=1).assign(**column))


def marked_talk(dialogues=8):
    """Talk on one subject, in which only labels can show that "anyway" opens a topic."""
    table = topical_talk(dialogues, topics=1, rows=60)
    opens = np.random.default_rng(1).random(len(table)) < 0.12
    return table.assign(text=np.where(opens, "anyway ", "") + table["text"], topic=np.cumsum(opens).astype(str))


def test_labelled_dialogues_teach_the_rest():
    table = marked_talk(12)
    rest, true = table.index >= 480, table["text"].str.startswith("anyway")
    result = infotalk.topics(table.assign(topic=table["topic"].mask(rest)))
    found = result.utterances["topic_auto_probability"].notna()
    assert 2 * (found & true)[rest].sum() / (found[rest].sum() + true[rest].sum()) > 0.75
    exact = result.boundaries.query("tolerance == 0").set_index("method")["f1"]
    assert exact["learned"] > 0.75 > 0.3 > exact["cohesion"]
    assert "topic_method:learned" in result.signature


def test_a_dialogues_own_labels_never_reach_its_topics_even_through_a_copy():
    table = marked_talk(5)
    table = pd.concat([table, table[:60].assign(dialogue="d0 again")], ignore_index=True)
    own = table["dialogue"].str.startswith("d0")
    first, second = (
        infotalk.topics(one).utterances["topic_auto_probability"].fillna(0)
        for one in (table, table.assign(topic=table["topic"].mask(own, (table.index // 4).astype(str))))
    )
    assert first[own].equals(second[own]) and not first[~own].equals(second[~own])


def test_talk_before_a_dialogues_first_label_and_after_its_last_is_not_scored():
    table = marked_talk(12)
    middle = (table.index % 60 >= 15) & (table.index % 60 < 45)
    result = infotalk.topics(table.assign(topic=table["topic"].where(middle)))
    exact = result.boundaries.query("tolerance == 0").set_index("method").loc["learned"]
    inner = middle & (table.index % 60 > 15)
    assert exact["n_true"] == table["text"][inner].str.startswith("anyway").sum()
    assert exact["n_found"] == result.utterances["topic_auto_probability"][inner].count()


def test_labels_added_to_a_results_own_table_count_and_changed_ones_get_a_note():
    table = topical_talk(rows=6)
    first = infotalk.topics(table.assign(topic=table["topic"].where(table["dialogue"] == "d0")))
    again = infotalk.topics(first.utterances.assign(topic=table["topic"]))
    columns = ["topic_position", "topic_role"]
    assert (again.utterances[columns] == infotalk.topics(table).utterances[columns]).all(axis=None)
    assert "the topic labels" not in set(again.notes["what"])
    changed = infotalk.topics(first.utterances.assign(topic="one"))
    assert set(changed.notes.query("what == 'the topic labels'")["where"]) == {"d0"}


def test_methods_name_pauses_only_if_there_are_times():
    table = topical_talk(2, 2, 5)
    for name, one in {"untimed": table, "timed": table.assign(start=table.index, end=table.index + 0.5)}.items():
        result = infotalk.topics(one)
        assert ("pauses" in methods(SimpleNamespace(tables=result.tables, details=result.run["details"]))) == (
            name == "timed"
        )


@pytest.mark.parametrize("labelled", [75, 60, 5])
def test_too_few_labels_teach_nothing_and_a_note_says_so(labelled):
    table = marked_talk(3).assign(topic=lambda rows: (rows.index // 3).astype(str).where(rows.index < labelled))
    result = infotalk.topics(table)
    assert "learned" not in set(result.boundaries["method"]) and result.notes["what"].str.contains("learning").any()


def test_the_threshold_keeps_the_likelier_boundaries_and_each_topic_is_listed():
    table = topical_talk(2).drop(columns="topic")
    fine, coarse = (infotalk.topics(table, topic_threshold=one) for one in (0.1, 0.6))
    chances = fine.utterances["topic_auto_probability"]
    assert chances.where(chances >= 0.6).equals(coarse.utterances["topic_auto_probability"])
    assert len(fine.topics_auto) > len(coarse.topics_auto) == coarse.dialogues["n_topics_auto"].sum()
    assert coarse.topics_auto["n_utterances"].sum() == len(table)
    said = coarse.utterances.groupby(["dialogue", "topic_auto"])["text"].agg(" ".join)
    for words, text in zip(coarse.topics_auto["topic_auto_words"], said, strict=True):
        assert set(words.split(", ")) <= set(text.split())


@pytest.mark.parametrize("texts", [["", "yes"], ["yes", "yes"]])
def test_talk_with_next_to_no_words_is_one_topic(texts):
    result = infotalk.topics(pd.DataFrame({"speaker": ["A", "B"], "text": texts, "topic": ["a", "b"]}))
    assert result.utterances["topic_auto"].tolist() == [1, 1]


@pytest.mark.slow
def test_each_distinct_utterance_is_embedded_once_and_a_later_command_builds_the_same_segmenter(tmp_path, monkeypatch):
    import transformers
    from tiny import make_tokenizer

    from infotalk.models.neural.embedder import _Encoder

    tokenizer, seen, vectors = make_tokenizer(), [], _Encoder.vectors
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(tokenizer), **sizes)).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    monkeypatch.setattr(_Encoder, "vectors", lambda self, rows: seen.extend(rows) or vectors(self, rows))
    table = topical_talk(6, 3, 10).assign(value=np.random.default_rng(0).random(180) + 1)
    table.loc[::3, "text"] = "yes"
    direct = infotalk.trends(table, auto_topics=True, value="value", embedding_model=tmp_path)
    assert len(seen) == table["text"].nunique()
    chained = infotalk.trends(infotalk.topics(table, embedding_model=tmp_path), auto_topics=True, value="value")
    pd.testing.assert_frame_equal(chained.trends, direct.trends)
    assert "topic_encoder" in direct.signature


def test_no_encoder_is_fetched_unless_the_command_uses_a_downloaded_model(monkeypatch):
    def refuse(name):
        raise ModelError(f"no {name}")

    monkeypatch.setattr(segmenter, "find_model", refuse)
    scored = infotalk.score(topical_talk(2, 2, 10), model="ngram", language="fr")
    infotalk.peaks(scored)
    scored.run["details"]["information"]["model"].update(kind="causal", name="org/model", revision="0" * 40)
    infotalk.topics(scored)
    infotalk.peaks(scored, embedding_model="none")
    with pytest.raises(infotalk.InfotalkError, match=r"multilingual.*embedding_model='none'"):
        infotalk.peaks(scored)


@pytest.mark.slow
@pytest.mark.parametrize(("corpus", "least"), [("dialseg711", 0.65), ("superdialseg", 0.5)])
def test_short_topics_are_found_on_the_very_utterance(shared, corpus, least):
    table = pd.read_csv(shared / f"data/topics/{corpus}.csv")
    codes = pd.factorize(table["dialogue"])[0]
    result = infotalk.topics(table[(codes % 2 == 1) & (codes < 100)], embedding_model=segmenter.ENGLISH_ENCODER)
    exact = result.boundaries.query("tolerance == 0").set_index("method")["f1"]
    assert exact["learned"] > exact["cohesion"] > least

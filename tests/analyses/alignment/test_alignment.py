import tracemalloc
from collections import Counter
from itertools import groupby

import numpy as np
import pandas as pd
import pytest
from paired import chat, script

import infotalk
from infotalk.errors import InputError, NotApplicableError

PLAIN = {"tagger": "none", "language": "en"}


def turns_of(table):
    runs = groupby(table.itertuples(), lambda row: row.speaker)
    return [(speaker, " ".join(row.text for row in rows).split()) for speaker, rows in runs]


@pytest.mark.parametrize("lag", [1, 2])
def test_cosines_are_between_a_turn_and_the_partners_at_the_lag(lag):
    table = chat(1, (60, 61), speakers="ABC")
    result, turns = infotalk.alignment(table, lag=lag, draws=0, **PLAIN), turns_of(table)
    expected = []
    for number, (speaker, words) in enumerate(turns[1:], 1):
        partner = turns[number - 1][0]
        if len(earlier := [said for who, said in turns[:number] if who == partner]) >= lag:
            reply, prompt = Counter(words), Counter(earlier[-lag])
            norm = np.linalg.norm(list(reply.values())) * np.linalg.norm(list(prompt.values()))
            expected.append((speaker + partner, sum(reply[word] * prompt[word] for word in reply) / norm))
    assert list(result.utterances["lexical_cosine"].dropna()) == pytest.approx([value for _, value in expected])
    for column, who in (("lexical_cosine_ab", "AB"), ("lexical_cosine_ba", "BA")):
        assert result.pairs[column][0] == pytest.approx(np.mean([value for two, value in expected if two == who]))


def test_coordination_follows_its_formula_on_the_users_lists(tmp_path):
    (tmp_path / "lists.txt").write_text("article: The, a\npronoun: it, you\nunused: zzz\n")
    table = chat(1, (80, 81), echo=0.3)
    result = infotalk.alignment(table, function_words=tmp_path / "lists.txt", draws=0, **PLAIN)
    turns, expected = turns_of(table), []
    for words in ({"the", "a"}, {"it", "you"}):
        has = [bool(words & set(said)) for _, said in turns]
        prompts, replies = np.array([has[k - 1 : k + 1] for k in range(1, len(turns)) if turns[k][0] == "A"]).T
        expected.append(replies[prompts].mean() - replies.mean())
    found = result.coordination.query("speaker == 'A'")["coordination"]
    assert list(found) == pytest.approx([*expected, np.nan], nan_ok=True)
    assert result.pairs["coordination_ab"][0] == pytest.approx(np.mean(expected))


def test_a_list_without_commas_is_refused(tmp_path):
    (tmp_path / "lists.txt").write_text("article: a an the")
    with pytest.raises(InputError, match="several words"):
        infotalk.alignment(chat(1), function_words=tmp_path / "lists.txt")


@pytest.mark.parametrize("language", ["da", "de", "spa", "French", "en-GB", "fi"])
def test_built_in_lists_follow_the_language(language):
    result = infotalk.alignment(chat(1), language=language, tagger="none", draws=0)
    assert ("coordination" in result.tables) == (language != "fi")
    assert result.notes["why"].str.contains("--function-words").any() == (language == "fi")


def test_echoes_are_found_and_their_absence_too(cli, tmp_path):
    chat(10, echo=0.5).to_csv(tmp_path / "echo.csv", index=False)
    options = ["--tagger", "none", "--language", "en"]
    status, _, summary = cli("alignment", tmp_path / "echo.csv", *options, "-o", tmp_path / "out")
    assert status == 0
    assert "Partners have more of their phrasing in common than strangers do" in summary
    assert "Replies echo the function words just heard more than chance" in summary
    assert "The measures of syntax are left out" in summary
    assert (tmp_path / "out/figures/alignment_controls.png").exists()
    assert infotalk.alignment(chat(10), **PLAIN).controls["q"].min() > 0.05


def test_one_word_turns_and_fillers_count_and_a_wordless_one_does_not():
    table = script("A: um okay", "B: okay", "A: ...", "B: Um, okay!", "A: no")
    result = infotalk.alignment(table, **PLAIN)
    rows = result.utterances.astype(dict.fromkeys(["lexrep_partner_count", "length_cumulative"], float))
    assert list(rows["lexrep_partner_count"]) == pytest.approx([0, 1, np.nan, 2, 0], nan_ok=True)
    assert list(rows["length_cumulative"]) == pytest.approx([2, 3, np.nan, 5, 6], nan_ok=True)
    assert result.dialogues[["lexrep_count", "charrep_count", "lexrep_rate"]].iloc[0].tolist() == [3, 10, 0.5]
    assert result.pairs["expression_variety"].isna().all()
    assert result.notes["why"].str.contains("fewer than 5").any()


def test_caption_cues_have_no_offsets():
    table = chat(1).assign(start=lambda rows: 2.0 * rows.index, end=lambda rows: 2.0 * rows.index + 1.5)
    timed = infotalk.alignment(table, draws=0, **PLAIN)
    assert timed.pairs["floor_transfer_offset"].tolist() == [0.5]
    bars = timed.plot("floor_transfers").axes[0].patches
    assert sum(bar.get_height() for bar in bars) == timed.utterances["floor_transfer_offset"].count()
    captions = infotalk.alignment(table.assign(is_cue=True), draws=0, **PLAIN)
    assert "overlap" not in captions.pairs
    assert captions.notes["why"].str.contains("caption cues").any()


def test_unnamed_speakers_are_told_why_there_are_no_pairs():
    result = infotalk.alignment(chat(2).drop(columns="speaker"), **PLAIN)
    assert result.pairs.empty
    assert result.dialogues["lexrep_self_rate"].notna().all()
    assert any("needs two speakers" in line for line in result.findings())


def test_text_is_needed():
    with pytest.raises(NotApplicableError, match="needs text"):
        infotalk.alignment(pd.DataFrame({"dialogue": "d", "speaker": ["A", "B"], "value": [1, 2]}))


def test_a_long_dialogue_takes_linear_memory():
    words = np.random.default_rng(0).choice(["okay", "go left", "yes yes yes"], 20_000)
    table = pd.DataFrame({"dialogue": "d", "speaker": np.tile(["A", "B"], 10_000), "text": words})
    tracemalloc.start()
    result = infotalk.alignment(table, draws=3, **PLAIN)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.pairs["determinism"].notna().all()
    assert peak < 60e6  # a byte for each two turns would be 100 MB


def test_embeddings_are_the_encoders_mean_states(tmp_path):
    import torch
    import transformers
    from tiny import make_tokenizer

    tokenizer, table = make_tokenizer(), script("A: go left", "B: the old mill", "B: yes", "A: go left")
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    torch.manual_seed(0)
    model = transformers.BertModel(transformers.BertConfig(vocab_size=len(tokenizer), **sizes)).eval()
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    states = [
        model(torch.tensor([tokenizer(text)["input_ids"]])).last_hidden_state.mean(dim=1)
        for text in ("go left", "the old mill yes")
    ]
    cosine = torch.cosine_similarity(*states).item()
    found = infotalk.alignment(table, embedding_model=tmp_path, **PLAIN).utterances["semantic_cosine"]
    assert list(found) == pytest.approx([np.nan, cosine, np.nan, cosine], nan_ok=True, abs=1e-5)


@pytest.mark.parametrize(("n_dialogues", "seconds", "is_empty"), [(8, 1.5, True), (8, 2.5, False), (1, 1.5, False)])
def test_overlap_is_empty_just_where_turns_finds_that_the_times_cannot_show_it(n_dialogues, seconds, is_empty):
    table = chat(n_dialogues).assign(start=lambda rows: 2.0 * rows.index, end=lambda rows: rows["start"] + seconds)
    aligned, turns = infotalk.alignment(table, draws=0, **PLAIN), infotalk.turns(table, language="en")
    assert (aligned.pairs["floor_transfer_offset"] == 2 - seconds).all()
    assert aligned.speakers["overlapping_transfers"].tolist() == pytest.approx(
        turns.speakers["overlap_rate"].tolist(), nan_ok=True
    )
    assert (aligned.pairs[["overlapping_transfers", "overlap"]].isna() == is_empty).all(axis=None)
    assert aligned.notes["why"].str.contains("never show two speakers").any() == is_empty


def test_sentences_say_character_where_a_word_is_one():
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("我你他是不在有这那好去来"), 6)) for _ in range(120)]
    table = pd.DataFrame({"dialogue": np.arange(120) // 24, "speaker": ["A", "B"] * 60, "text": texts})
    claims = infotalk.alignment(table, tagger="none", draws=19, quiet=True).claims.set_index("measure")
    assert "share of characters that the partner had used" in claims.loc["lexrep_partner_rate", "sentence"]
    assert "likeness in characters" in claims.loc["lexical_cosine", "sentence"]

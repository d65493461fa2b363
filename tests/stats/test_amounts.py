import numpy as np
import pandas as pd

from infotalk.stats.amounts import covariate_columns, dialogue_amounts, speaker_amounts, task_roles, voice_counts

TALK = pd.DataFrame(
    [
        ("d1", "ann", "doctor", "how are you"),
        ("d1", "bo", "patient", "fine"),
        ("d1", "ann", "doctor", "good"),
        ("d2", "cy", "patient", "it hurts here"),
        ("d2", "di", "doctor", "where"),
        ("d2", "ed", "nurse", "the left knee"),
        ("d3", "doctor", None, "next please"),
    ],
    columns=["dialogue", "speaker", "role", "text"],
)


def test_each_role_has_its_own_amounts():
    roles = task_roles(TALK)
    amounts = dialogue_amounts(voice_counts(TALK), roles)
    assert roles == ["doctor", "patient"]
    assert amounts.to_dict("list") == {
        "n_words": [5, 7, 2],
        "n_utterances": [3, 3, 1],
        "n_speakers": [2, 3, 1],
        "n_words_by_doctor": [4, 1, 2],
        "n_words_by_patient": [1, 3, 0],
        "n_utterances_by_doctor": [2, 1, 1],
        "n_utterances_by_patient": [1, 1, 0],
    }


def test_one_new_dialogue_gets_the_same_row_as_in_its_corpus():
    for roles in (["doctor", "patient"], []):
        whole = dialogue_amounts(voice_counts(TALK), roles)
        for name, rows in TALK.groupby("dialogue"):
            pd.testing.assert_frame_equal(dialogue_amounts(voice_counts(rows), roles), whole.loc[[name]])


def test_without_roles_or_text_the_sides_are_who_says_most_and_least():
    amounts = dialogue_amounts(voice_counts(TALK[["dialogue", "speaker"]]), task_roles(TALK.drop(columns="role")))
    assert amounts.loc["d1"].to_dict() == {
        "n_utterances": 3,
        "n_speakers": 2,
        "n_utterances_most": 2,
        "n_utterances_least": 1,
    }


def test_a_speaker_has_the_partners_for_the_other_side():
    assert speaker_amounts(voice_counts(TALK)).loc["d2", "di"].to_dict() == {
        "n_words": 1,
        "n_utterances": 1,
        "n_speakers": 3,
        "partner_n_words": 6,
        "partner_n_utterances": 2,
    }


def test_an_empty_label_is_not_the_first_label():
    columns = covariate_columns(pd.DataFrame({"site": ["a", "b", None], "age": [30, np.inf, 50]}))
    np.testing.assert_equal(columns.to_numpy(), [[0, 30], [1, np.nan], [np.nan, 50]])
    assert list(columns) == ["site=b", "age"]

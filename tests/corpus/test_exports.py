"""Invented files in the shapes of studies' and services' exports: each is read right, or stops with sound advice."""

import pytest
from transcripts import as_advised, notes

FOUR_STARTS = [1, 4, 7, 10]
SERVICES = [
    *("google_last_has_text", "google_node", "google_operation", "google_first_empty", "azure_batch", "azure_fast"),
    *("deepgram_multichannel_diarize", "elevenlabs_multichannel", "amazon_channels", "speechmatics_auto"),
]
# The dialogues, the speakers or their number, the utterances, and what else must hold.
RIGHT = {
    **{f"{name}.json": (1, 2, 4, {"starts": FOUR_STARTS}) for name in SERVICES},
    "timestamp_one_step_back.csv": (1, 2, 12, {"starts": [4, 9, 13, 18, 17], "note": "steps back"}),
    "otree_chat.csv": (7, 14, 42, {"starts": [1700000000.8610575]}),
    "empirica_speaker_column.csv": (2, 6, 18, {}),
    "user_bot_pairs.jsonl": (2, {"user", "bot"}, 12, {"text": "the kettle is in the left cupboard"}),
    "separator_in_cell.jsonl": (3, {"Teacher", "Student"}, 12, {"text": "How did you get 11?"}),
    "messages_no_speaker.json": (2, {"unknown"}, 8, {"note": "none is named"}),
    "parallel_lists.jsonl": (2, {"north", "south"}, 12, {}),
    "podcast_body.json": (1, {"Ivo", "Mara"}, 4, {"starts": [0, 3, 6, 9]}),
    "speaker_list.json": (1, {"IVO", "MARA", "TESS"}, 31, {}),
    "translation_column.csv": (1, 2, 4, {"text": "πού είναι ο βραστήρας"}),
    "oral_history_words.csv": (1, {"JK", "LM"}, 6, {"text": "Where did you grow up—in town?", "starts": [0, 69, 150]}),
    "chatgpt_regenerated.json": (1, 2, 4, {"without": "discarded"}),
    "chatgpt_tools.json": (1, {"user", "assistant"}, 3, {}),
    "tagged_line_dialogues.txt": (3, {"YOU", "THEM"}, 12, {"without": "<"}),
    "line_export.txt": (1, 2, 5, {"starts": [1520154900, 1520154900 + 44_700], "without": "Photo|2018"}),
    "kakaotalk.txt": (1, {"하늘", "회원님"}, 80, {"starts": [1583349000]}),
    "whatsapp_ios_group.txt": (1, 2, 4, {"without": "edited"}),
    "whatsapp_iphone.txt": (1, {"Ana", "Bo"}, 4, {}),
    "court_pages.txt": (1, {"JUDGE ORME", "MS. VANE"}, 18, {"without": r"Harbour|Draft|\d"}),
    "council_headings.docx": (1, {"Chair", "Councillor Lind"}, 5, {"without": "COMMITTEE"}),
    "minutes_headings.md": (1, {"IL", "MH"}, 14, {"without": "Presenter"}),
    "turns_and_utts.TextGrid": (1, {"A", "B"}, 8, {"text": "the kettle is in the left cupboard"}),
    "unspaced_tier_as_words.eaf": (1, {"G", "F"}, 8, {"without": " "}),
    "overlap_angle_marks.TextGrid": (1, 2, 4, {"text": "On prend le bateau demain.", "without": "[<>@{}?]"}),
    "chat_phon_group.cha": (1, 2, 2, {"text": "um look."}),
    "spoken.conllu": (2, 4, 4, {}),
    "tei_utterances.xml": (1, {"Lind", "Holt"}, 4, {"without": "Lind"}),
    "speaker_nickname.csv": (1, {"Ana", "Bo"}, 4, {"starts": [1577836801]}),
}


@pytest.mark.parametrize("name", RIGHT)
def test_an_export_gives_its_right_result(shared, name):
    n_dialogues, speakers, n_utterances, more = RIGHT[name]
    result = as_advised(shared / "cases/exports" / name)
    table = result.utterances
    assert (table["dialogue"].nunique(), len(table)) == (n_dialogues, n_utterances)
    assert speakers in (set(table["speaker"]), table["speaker"].nunique())
    assert result.run["details"]["corpus"]["language"] != "auto"
    if "starts" in more:
        assert list(table["start"].dropna())[: len(more["starts"])] == more["starts"]
    if "text" in more:
        assert table["text"].iloc[0] == more["text"]
    if "without" in more:
        assert not table["text"].str.contains(more["without"]).any()
    if "note" in more:
        assert more["note"] in notes(result)

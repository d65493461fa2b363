"""The `events` table as BIDS has it: a file of tab-separated values a recording, and one that explains the columns."""

import json
from pathlib import Path

import pandas as pd

from infotalk.store.textgrids import file_name

_COLUMNS = {
    "trial_type": "word; or for an utterance the first that holds of repair, backchannel, interruption, question, talk",
    "speaker": "Who speaks",
    "position": "The utterance's number in its dialogue",
    "word_index": "The word's number in its utterance",
    "floor_transfer_offset": "Seconds since the end of the utterance that had the floor; below 0 in overlap",
    "uptake": "The share of the partner's turn that this turn takes up, from 0 to 1",
    "n_words": "The utterance's number of words",
    "bits_alone": "Surprisal in bits, without the dialogue as context",
    "bits_context": "Surprisal in bits, with the dialogue as context",
}
_UNITS = {"floor_transfer_offset": "s", "bits_alone": "bit", "bits_context": "bit"}


def export_events(events: pd.DataFrame, folder: Path) -> None:
    """Write `DIALOGUE_events.tsv` for each dialogue, and `events.json`."""
    folder.mkdir(parents=True, exist_ok=True)
    taken: set[str] = set()
    # A speaker's name may have a tab or a line break, or start as a spreadsheet's formula does.
    speakers = events["speaker"].str.replace(r"\s", " ", regex=True).str.replace(r"^([=+\-@])", r"'\1", regex=True)
    for dialogue, rows in events.assign(speaker=speakers).groupby("dialogue", sort=False):
        path = folder / file_name(str(dialogue), "_events.tsv", taken)
        rows.drop(columns="dialogue").round(6).to_csv(path, sep="\t", na_rep="n/a", index=False, lineterminator="\n")
    sidecar = {name: {"Description": meaning} for name, meaning in _COLUMNS.items() if name in events}
    for name in sidecar.keys() & _UNITS:
        sidecar[name]["Units"] = _UNITS[name]
    (folder / "events.json").write_text(json.dumps(sidecar, indent=2) + "\n", encoding="utf-8")

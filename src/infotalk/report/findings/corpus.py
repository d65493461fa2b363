"""What was read."""

from infotalk.report.sections import Details
from infotalk.report.wording import counted, listed
from infotalk.store.tables import Tables

_UNITS = {"as-is": "utterance", "ipu": "IPU", "turn": "turn"}
_KNOWN = {"start": "times", "language": "languages", "topic": "topics", "act": "dialogue acts", "role": "roles"}
_KNOWN_OF_WORDS = {"start": "word times", "pos": "parts of speech"}


def findings(tables: Tables, details: Details) -> list[str]:
    about, dialogues = details["corpus"], tables["dialogues"]
    has_text = "text" in about["columns"]["utterances"]
    counts = [counted(about["n_dialogues"], "dialogue"), counted(about["n_utterances"], _UNITS[about["unit"]])]
    counts += [counted(dialogues["n_words"].sum(), "word")] if has_text else []
    sources = [
        counted(n, name if name in ("table", "result") else f"{name} file") for name, n in about["formats"].items()
    ]
    fewest, most = dialogues["n_speakers"].min(), dialogues["n_speakers"].max()
    speakers = ("" if fewest == most else f"{fewest} to ") + counted(most, "speaker")
    known = [label for name, label in _KNOWN.items() if name in about["columns"]["utterances"]]
    known += [label for name, label in _KNOWN_OF_WORDS.items() if name in about["columns"]["words"]]
    return [
        f"Read {listed(counts)} from {listed(sources)}: "
        f"{speakers}{' a dialogue' * (len(dialogues) > 1)}{', with ' + listed(known) if known else ''}"
        f"{'' if has_text else '; no text'}."
    ]

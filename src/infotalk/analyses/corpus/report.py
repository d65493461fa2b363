"""What was read."""

from infotalk.analyses.corpus.figures import PLOTS
from infotalk.analyses.information.word_noun import word_noun
from infotalk.report.section import Facts, Line, Section
from infotalk.report.wording import counted, listed
from infotalk.store.records import at_revision

_UNITS = {"as-is": "utterance", "ipu": "IPU", "turn": "turn"}
_KNOWN = {"start": "times", "language": "languages", "topic": "topics", "act": "dialogue acts", "role": "roles"}
_KNOWN_OF_WORDS = {"start": "word times", "pos": "parts of speech"}


def _models(facts: Facts, kind: str) -> str:
    return listed([at_revision(model) for model in facts.details["corpus"].get(kind, [])])


def _origin(facts: Facts) -> str:
    origin = f" The text is automatic, by {models}." if (models := _models(facts, "recognisers")) else ""
    if models := _models(facts, "aligners"):
        untimed = facts.tables["utterances"]["start"].isna().sum()
        origin += f" The times are automatic, by {models}"
        origin += f", and {counted(untimed, 'utterance')} could not be placed." if untimed else "."
    return origin


def _stored_untested(facts: Facts) -> list[str]:
    """Format 1 had no claims. With more steps than the corpus and its scores, such a result would have had some."""
    if facts.record.get("format_version") == 1 and len(facts.record["steps"]) > 2:
        return ["This result was stored without a claims table. Give it to the command again to have it tested."]
    return []


def _left_out(facts: Facts) -> str:
    n_words = sum(facts.details["corpus"].get("words_left_out", {}).values())
    return f" Reading left out {counted(n_words, 'further word')}, and the notes say why." if n_words else ""


def _people(facts: Facts) -> str:
    """What was assumed about labels that are in several dialogues, and how to say otherwise."""
    speakers = facts.tables["speakers"]
    if facts.details["corpus"].get("people_recognised"):
        n_people = (speakers["participant"].value_counts() > 1).sum()
        return (
            f" {counted(n_people, 'name is', 'names are')} in several dialogues, and each name is taken for one "
            "person. If they are different people, add --columns participant= with nothing after it."
        )
    if facts.has("claims", "p") and "participant" not in speakers and speakers["speaker"].duplicated().any():
        return (
            " Each dialogue is taken to have its own people. If a speaker's label is always the same person, add "
            "--columns participant=speaker."
        )
    return ""


def _independent_units(facts: Facts) -> str:
    """Why the tests have fewer units than there are dialogues, if people recur."""
    if not facts.has("claims", "p") or not facts.has("speakers", "participant"):
        return ""
    # Each section has one vote, since a single one can have more claims than all the others.
    by_section = facts.tables["claims"].dropna(subset="p").groupby("section")["n"]
    usual_n = by_section.agg(lambda sizes: sizes.mode().max()).mode().max()
    if usual_n >= len(facts.tables["dialogues"]) or facts.tables["speakers"]["participant"].dropna().is_unique:
        return ""
    return f" Dialogues with people in common are not independent, so the usual test here has only n = {usual_n:,}."


def _if_only_some_have(facts: Facts, column: str) -> str:
    """How many dialogues have values in a column, if not all do. A test that needs it rests on those alone."""
    if column not in facts.tables.columns("utterances"):
        return ""
    utterances = facts.tables["utterances"]
    n_with = utterances["dialogue"][utterances[column].notna()].nunique()
    if n_with in (0, len(facts.tables["dialogues"])):
        return ""
    return f" Only {counted(n_with, 'dialogue has', 'dialogues have')} {_KNOWN[column]}."


def findings(facts: Facts) -> list[Line]:
    about, dialogues = facts.details["corpus"], facts.tables["dialogues"]
    has_text = "text" in about["columns"]["utterances"]
    counts = [counted(about["n_dialogues"], "dialogue"), counted(about["n_utterances"], _UNITS[about["unit"]])]
    counts += [counted(dialogues["n_words"].sum(), word_noun(facts.tables, facts.details))] if has_text else []
    sources = [
        counted(n, name if name in ("table", "result", "recording") else f"{name} file")
        for name, n in about["formats"].items()
    ]
    fewest, most = dialogues["n_speakers"].min(), dialogues["n_speakers"].max()
    speakers = ("" if fewest == most else f"{fewest} to ") + counted(most, "speaker")
    known = [label for name, label in _KNOWN.items() if name in about["columns"]["utterances"]]
    known += [label for name, label in _KNOWN_OF_WORDS.items() if name in about["columns"]["words"]]
    read = f"Read {listed(counts)} from {listed(sources)}: {speakers}"
    if len(dialogues) > 1:
        read += " a dialogue"
    if known:
        read += f", with {listed(known)}"
    read += "." if has_text else "; no text."
    read += "".join(_if_only_some_have(facts, name) for name in _KNOWN if name in about["columns"]["utterances"])
    read += _left_out(facts) + _origin(facts) + _people(facts) + _independent_units(facts)
    sentences = [read, *_stored_untested(facts)]
    return [Line(sentence, leads=True) for sentence in sentences]


def methods(facts: Facts) -> str:
    dialogues, record = facts.tables["dialogues"], facts.record
    unit = _UNITS[facts.details["corpus"]["unit"]].replace("IPU", "inter-pausal unit")
    sizes = [counted(len(facts.tables["utterances"]), unit)]
    sizes += (
        [counted(dialogues["n_words"].sum(), word_noun(facts.tables, facts.details))] if "n_words" in dialogues else []
    )
    dropped = {"exclude": "excluded rows", "skip_through": "scripted openings"}
    removed = [
        what for key, what in dropped.items() if any(run["settings"].get(key) for run in [*record["history"], record])
    ]
    after = f", after removing {listed(removed)}" if removed else ""
    heard = ""
    if "from_sound" in facts.details["corpus"]:
        heard = (
            " In the recordings, we took the stretches of speech between pauses of over 200 ms that Silero's detector "
            "and the levels found on each speaker's own track, or a diarizer's segments where an RTTM file gave them."
        )
    if models := _models(facts, "aligners"):
        heard = (
            f" We timed the transcripts automatically, by matching their words to those that {models} (Radford et al., "
            "2023) recognised in the recordings, and to the pauses that Silero's detector found."
        )
    if models := _models(facts, "recognisers"):
        heard += f" They were transcribed automatically with {models} (Radford et al., 2023)."
    return (
        f"We analysed {counted(len(dialogues), 'dialogue')} ({', '.join(sizes)}{after}) "
        f"with infotalk {record['version']} (seed {record['seed']}).{heard}"
    )


SECTION = Section(
    findings,
    methods,
    plots=PLOTS,
    terms=(
        (
            "n",
            r"\bn = ",
            "The independent units behind a claim: dialogues, groups of them that share people, or stretches of talk.",
        ),
        ("95% CI", r"95% CI", "The range of values that the data do not rule out, at the usual 5% level."),
        ("p", r"\bp [=<]", "How often chance alone would give a result as strong. It is not corrected for many tests."),
        (
            "q",
            r"\bq [=<]",
            "A p corrected for all the claims that the run tests. Below .05 counts as found. Intervals are not "
            "corrected, so one may leave out 0 where q does not.",
        ),
    ),
    ours={"claims": "section measure family control verdict claim label why by holds_for"},
)

"""The terms that findings use: each with the pattern by which a sentence uses it, and its meaning."""

import re
from functools import cache

from infotalk.catalogue.measures import in_result_noun
from infotalk.report.contents import every_section

Term = tuple[str, str, str]

# Those of no one section. A section's own are in its `terms`.
# fmt: off
_COMMON: tuple[Term, ...] = (
    ("bits", r"\bbits?\b", "The unit of information. Each bit halves the probability that the model gave a word."),
    ("token", r"\btokens?\b", "A word or a piece of one, as the model divides text."),
    ("n-gram", r"\bn-?gram\b", "A simple language model, which predicts a word from the few before it."),
    ("equality", r"[Ee]quality", "How evenly the speakers share the words: 0 is a monologue, and 1 is equal shares."),
    ("information", r"\b[Ii]nformation\b(?! gain)", "How much an utterance surprises a language model, in bits a word. "
    "It is not how useful or true the utterance is."),
    ("chance", r"than chance", "What the same measure gives once the link in question is broken, for example by "
    "shuffling the turns. The methods say how."),
    ("rhythms", r"rhythms", "How quickly or slowly a speaker's information goes up and down from one utterance to "
    "the next."),
    ("negligible", r"negligible", "Smaller than a limit fixed for this kind of claim, often a fifth of an SD."),
    ("SD", r"\bSDs?\b|standard deviations?", "Standard deviation: how far a typical value lies from the mean."),
    ("points", r"(?<=\d )points\b", "Percentage points."),
    ("episode", r"topic episodes?", "A stretch of talk on one topic."),
    ("segmenter", r"segmenter", "The method that finds changes of topic, from the words and the shape of the turns."),
    ("sentence embeddings", r"sentence embeddings", "A neural model's numbers for an utterance's meaning."),
    ("cross-validated", r"[Cc]ross-validat", "Judged on dialogues that were not learned from."),
    ("first speaker", r"first speaker to|speaker to first", "The first is the one whose role, or else name, is "
    "first in the alphabet. The measure is of what one does in answer to the other."),
    ("prosody", r"[Pp]rosod(y|ic)", "How pitch and loudness move, and how long syllables last."),
    ("bleed", r"\bbleed\b", "One speaker's voice in the other's microphone."),
    ("keywords", r"in keywords", "How far apart two speakers are in how often they use a list of words."),
    ("squared steps", r"squared steps", "The size of the jumps in value from one utterance or word to the next."),
    ("utterances' values", r"utterances' values", "Their information, or the column named with --value."),
    ("peak", r"\b[Pp]eaks?\b", "An utterance that is far more surprising than is usual for its dialogue and length."),
    ("spectrum", r"\bspectrum\b", "How much of a series' ups and downs is slow, and how much is quick."),
    ("white noise", r"white noise", "A series in which no value says anything about the next."),
    ("ADF, KPSS, Phillips-Perron", r"\bADF\b", "Three tests of whether a series drifts. They often disagree on "
    "short ones."),
    ("likeness", r"[Tt]urn-to-turn likeness", "How alike a turn is to the partner's last: a cosine, from 0 to 1."),
    ("coordination", r"[Cc]oordination in function words",
     "How much likelier a reply is to have, say, an article if the turn before it had one."),
    ("shared expression", r"shared expressions", "A run of words that both speakers say."),
    ("syntactic rule", r"syntactic rules", "A word's part of speech with what depends on it, or three such tags "
    "in a row."),
    ("cross-recurrence", r"[Cc]ross-recurrence", "How often a word of one speaker, taken at random, is one of "
    "the other's."),
    ("bigram", r"bigrams", "Two things in a row, such as an article and a noun."),
    ("the floor", r"\b[Tt]he floor\b|\btransfers\b", "The turn to speak. A transfer is a change of speaker."),
    ("repair", r"requests? for repair", "Asking the partner to repeat or explain: “sorry?”, “the what?”"),
    ("interruption", r"[Ii]nterruptions?", "Taking the turn half a second or more before the partner stops."),
    ("onset", r"\bonsets\b", "The time at which something starts."),
    ("entrainment", r"[Pp]roximity|[Ss]ynchrony|[Cc]onvergence",
     "At changes of speaker, whether two voices are close (proximity), move together (synchrony), or draw closer."),
    ("information gain", r"[Ii]nformation gain", "How much less unsure the model is of a word if it sees the "
    "last utterance."),
    ("default model", r"default model", "A regression on the words and the measures, tuned without the dialogues "
    "it predicts."),
    ("held out", r"held out|\bfolds\b", "The dialogues are split into folds, and each is predicted by a model "
    "that never saw it."),
    ("baseline", r"baselines?", "A simple predictor to beat, such as the mean outcome or the amount of talk."),
)
# fmt: on


@cache
def _terms() -> list[tuple[re.Pattern[str], str, str]]:
    own = [term for section in every_section() for term in section.terms]
    return [(re.compile(pattern), name, meaning) for name, pattern, meaning in (*own, *_COMMON)]


def terms_in(text: str) -> dict[str, str]:
    """The terms that a text uses, with their meanings, in the order of the alphabet."""
    used = {name: in_result_noun(meaning) for pattern, name, meaning in _terms() if pattern.search(text)}
    return {name: used[name] for name in sorted(used, key=lambda name: name.lower().removeprefix("the "))}


def glossed(text: str) -> list[tuple[str, str]]:
    """A text in pieces, each with its meaning if it is the first use of a term, and else with an empty one."""
    uses = sorted((*match.span(), meaning) for pattern, _, meaning in _terms() if (match := pattern.search(text)))
    pieces = []
    done = 0
    for start, end, meaning in uses:
        # A pattern may hold only part of a word, or a sign beside it.
        start -= len(re.split(r"\W", text[:start])[-1])
        term = text[start:end].rstrip(" =<+-")
        term += re.split(r"\W", text[start + len(term) :])[0]
        if start >= done:
            pieces += [(text[done:start], ""), (term, in_result_noun(meaning))]
            done = start + len(term)
    return [*pieces, (text[done:], "")]

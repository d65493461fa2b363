"""The files of one study are read in one way.

A reader passes each guess through `Log.settle`. When every file has been read, those that guessed otherwise than
most like files did, or that could not tell, are read again with the study's answer.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable

from infotalk.corpus.files import Log


def agree(log: Log) -> set[str]:
    """Enter the study's answers in the log. Returns the files that gave another answer, or none."""
    votes: dict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    for answers in log.answers.values():
        for question, answer in answers.items():
            if answer is not None:
                votes[question][answer] += 1
    log.agreed = {question: counts.most_common(1)[0][0] for question, counts in votes.items()}
    return {
        where
        for where, answers in log.answers.items()
        if any(log.agreed.get(question, answer) != answer for question, answer in answers.items())
    }

"""The longest shared run of words that starts at each word, in time linear in the words, however they repeat."""

from math import inf

import numpy as np


def _suffix_automaton(symbols: list[int]) -> tuple[list[int], list[int], list[int]]:
    """Blumer et al. (1985): each state's greatest length and its suffix link, and the state after each symbol."""
    lengths, links, reached = [0], [-1], [0]
    moves: list[dict[int, int]] = [{}]

    def add_state(length: int, link: int, onward: dict[int, int]) -> int:
        lengths.append(length)
        links.append(link)
        moves.append(onward)
        return len(lengths) - 1

    for symbol in symbols:
        state = reached[-1]
        new = add_state(lengths[state] + 1, 0, {})
        reached.append(new)
        while state >= 0 and symbol not in moves[state]:
            moves[state][symbol], state = new, links[state]
        if state < 0:
            continue
        links[new] = known = moves[state][symbol]
        if lengths[known] > lengths[state] + 1:
            links[known] = links[new] = split = add_state(lengths[state] + 1, links[known], dict(moves[known]))
            while state >= 0 and moves[state].get(symbol) == known:
                moves[state][symbol], state = split, links[state]
    return lengths, links, reached[1:]


def longest_shared(
    codes: np.ndarray, units: np.ndarray, sides: np.ndarray, slots: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each word, of the longest run from it that both sides say within a unit: its length, a number that equal
    runs share, and whether the other side has said it in an earlier slot."""
    # Read backwards, a state's runs all start at the same words. A mark of its own closes each unit.
    ends = np.flatnonzero(np.diff(units)) + 1
    text = np.insert(codes, ends, -ends)
    lengths, links, reached = _suffix_automaton(text[::-1].tolist())
    states = np.array(reached[::-1])[text >= 0]
    first = np.full((len(lengths), 2), inf)
    first[states, sides] = slots
    said_a, said_b = first.T.tolist()
    by_length = np.argsort(lengths)[1:].tolist()
    for state in reversed(by_length):
        shorter = links[state]
        said_a[shorter], said_b[shorter] = min(said_a[shorter], said_a[state]), min(said_b[shorter], said_b[state])
    shared = list(range(len(lengths)))
    for state in by_length:
        if inf in (said_a[state], said_b[state]):
            shared[state] = shared[links[state]]
    runs = np.array(shared)[states]
    return np.array(lengths)[runs], runs, np.array([said_b, said_a])[sides, runs] < slots

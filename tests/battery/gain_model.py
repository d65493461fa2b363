"""A quick stand-in for the network that measures gain. It reads a real tokenizer's tokens."""

import zlib
from unittest import mock

import numpy as np

from infotalk.analyses.gain import step

NETWORK = "distilbert/distilgpt2"


def _noise(tokens):
    """A skewed value that is always the same for the same tokens."""
    return -np.log((zlib.crc32(tokens.tobytes()) + 1) / 2**32) - 1


def _gains(_, pairs):
    """As with a network, a longer context helps more, some contexts help any target, and first tokens gain most.
    A token that the context has gains more."""
    gains = []
    for context, target in pairs:
        level = 0.5 * np.log(len(context)) + 0.5 * _noise(context) + 0.5 * _noise(np.append(context, target))
        gains.append(level / np.arange(1, len(target) + 1) + 0.5 * (target[:, None] == context).any(axis=1))
    return np.concatenate(gains)


def standing_in():
    return mock.patch.object(step.GainModel, "gains", _gains)

"""The definitions, as the plainest loops over a model itself. The engine is checked against these."""

import math
from itertools import takewhile

import numpy as np
import torch

import infotalk


def _log2_probabilities(model, ids, **inputs):
    with torch.no_grad():
        return model(torch.tensor([ids]), **inputs).logits[0].double().log_softmax(-1) / math.log(2)


def encode(tokenizer, text):
    return tokenizer(text, add_special_tokens=False, split_special_tokens=True).input_ids


def bits(model, before, ids):
    """The bits of `ids` after `before`, in one forward pass."""
    rows = _log2_probabilities(model, before + ids)[len(before) - 1 :]
    return -sum(rows[place, token].item() for place, token in enumerate(ids))


def start_of(tokenizer):
    """What the tokenizer puts before a text, or else its start token, or else its end token."""
    framed, plain = tokenizer("a").input_ids, encode(tokenizer, "a")
    named = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    return framed[: framed.index(plain[0])] or [named]


def last_of(tokenizer, said, join):
    """Write (speaker, text) pairs as one text. Returns its tokens before the last utterance, and those that hold it."""
    space, separator = " " * (join in ("space", "speaker")), {"space": "", "eos": tokenizer.eos_token}.get(join, "\n")
    lines = [(f"{speaker}:" if speaker and join == "speaker" else "") + space + text for speaker, text in said]
    whole = separator.join(lines)
    begins, ends = len(whole) - len(space + said[-1][1]), len(whole)
    options = {"add_special_tokens": False, "split_special_tokens": join != "eos", "return_offsets_mapping": True}
    encoded = tokenizer(whole + separator, **options)
    held = [
        at for at, (a, b) in enumerate(encoded.offset_mapping) if a < ends and (a >= begins or b > begins + len(space))
    ]
    return encoded.input_ids[: held[0]], encoded.input_ids[held[0] : held[-1] + 1]


def in_window(tokenizer, said, join, seen):
    """`last_of`, with `seen` tokens before: as the text from some utterance on, and as the end of the whole text."""
    before, ids = last_of(tokenizer, said, join)
    if len(before) == seen:
        return [(before, ids)]
    later = (last_of(tokenizer, said[first:], join) for first in reversed(range(len(said))))
    fitting = [one for one in takewhile(lambda one: len(one[0]) <= seen + 4, later) if len(one[0]) == seen]
    return [*fitting, (before[len(before) - seen :], ids)]


def rescore(model, tokenizer, scored, join="newline", context="all", every=1):
    """Each utterance's (alone, in context) bits, on as much history as the scored table says that it saw.

    A count of tokens may fit two windows, and then the one nearer to the table's bits is taken.
    """
    start = start_of(tokenizer)
    for _, dialogue in scored.groupby("dialogue", sort=False):
        said = list(zip(dialogue["speaker"], dialogue["text"], strict=True))
        for number, seen in list(enumerate(dialogue["context_tokens"]))[::every]:
            kept = said[0 if context == "all" else max(number - context, 0) : number + 1]
            before, ids = last_of(tokenizer, [(None, said[number][1])], join)
            found = [bits(model, start + shown, own) for shown, own in in_window(tokenizer, kept, join, seen)]
            nearest = min(found, key=lambda one: abs(one - dialogue["bits_context"].iloc[number]))
            yield bits(model, start + before, ids), nearest


def assert_naive(folder, model, tokenizer, table, tolerance=1e-3, **options):
    scored = infotalk.score(table, model=folder, **options).utterances
    expected = rescore(model, tokenizer, scored, options.get("join", "newline"), options.get("context", "all"))
    np.testing.assert_allclose(scored[["bits_alone", "bits_context"]], list(expected), atol=tolerance, rtol=0)
    return scored


def _entropy(model, ids, place, **inputs):
    row = _log2_probabilities(model, ids, **inputs)[place]
    return -(row.exp2() * row).sum().item()


def masked_gain(model, tokenizer, context, target):
    """Noble and Khan's figure 2. RoBERTa's kind doubles the separator and has no segments."""
    u1, u2, mask = encode(tokenizer, context)[-25:], encode(tokenizer, target)[:25], tokenizer.mask_token_id
    is_bert = model.config.model_type == "bert"
    for i in range(len(u2)):
        entropies = []
        for shown in ([mask] * len(u1), u1):
            first = [tokenizer.cls_token_id, *shown] + [tokenizer.sep_token_id] * (1 if is_bert else 2)
            second = u2[:i] + [mask] * (len(u2) - i) + [tokenizer.sep_token_id]
            segments = torch.tensor([[0] * len(first) + [int(is_bert)] * len(second)])
            entropies.append(_entropy(model, first + second, len(first) + i, token_type_ids=segments))
        yield entropies[0] - entropies[1]


def causal_gain(model, tokenizer, context, target):
    u1, u2 = encode(tokenizer, context)[-25:], encode(tokenizer, target)[:25]
    before, ids = last_of(tokenizer, [(None, tokenizer.decode(u1)), (None, tokenizer.decode(u2).lstrip())], "newline")
    for i in range(len(u2)):
        said = ids[: max(len(ids) - len(u2) + i, 0) if i else 0]  # a first word may have other tokens after a newline
        alone, after = (_entropy(model, start_of(tokenizer) + one, -1) for one in (u2[:i], before + said))
        yield alone - after

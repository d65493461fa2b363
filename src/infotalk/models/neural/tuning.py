"""Putting the fast kernels into a Hugging Face model, by watching one pass through it."""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

import torch
from transformers import AttentionInterface

from infotalk.models.neural import kernels
from infotalk.models.neural.attention import ATTENTION, attention

AttentionInterface.register(ATTENTION, attention)

_LOCAL_ATTENTION = ("sliding_window", "attention_chunk_size", "window_size", "local_attention")


def use_attention(model: Any, longest: int) -> None:
    """Switch to our attention, unless the model would look at less than `longest` tokens at a time."""
    config = model.config.get_text_config()
    if any(isinstance(reach := getattr(config, name, None), int) and 0 < reach < longest for name in _LOCAL_ATTENTION):
        raise NotImplementedError("this model's attention is local")
    if not model.is_backend_compatible():
        raise NotImplementedError("this model's attention cannot be replaced")
    model.set_attn_implementation(ATTENTION)


class _Call(NamedTuple):
    module: Any
    given: Any = None  # None for our attention
    output: Any = None


def _trace(model: Any, run: Callable[[], object]) -> list[_Call]:
    """Each call of a layer or of our attention in one pass, with what went in and what came out."""
    calls: list[_Call] = []

    def record(module: Any, inputs: tuple[Any, ...] = (None,), output: Any = None) -> None:
        calls.append(_Call(module, inputs[0] if inputs else inputs, output))

    hooks = [module.register_forward_hook(record) for module in model.modules() if not list(module.children())]
    kernels.this_pass.watcher = record
    try:
        run()
    finally:
        kernels.this_pass.watcher = None
        for hook in hooks:
            hook.remove()
    return calls


def _plan_layers(model: Any, calls: list[_Call]) -> list[tuple[str, str | None, dict[str, Any]]]:
    """For each linear layer called once: its name, that of an activation to fuse, and its stand-in's settings."""
    names, times = {module: name for name, module in model.named_modules()}, Counter(call.module for call in calls)
    attentions = [number for number, call in enumerate(calls) if call.given is None and times[call.module] == 1]
    last = attentions[-1] if attentions else len(calls)
    if attentions:
        calls[last].module.is_last_attention = True

    def is_linear(call: _Call) -> bool:
        return bool(kernels.linear_weights(call.module)) and times[call.module] == 1

    def takers(number: int) -> list[_Call]:
        """The calls right after this one, as long as each takes what the one before gave."""
        chain = pairwise(calls[number : number + 3])
        return [call for _, call in takewhile(lambda pair: pair[1].given is pair[0].output, chain)]

    plans, fed = [], None
    for number, call in enumerate(calls):
        if not is_linear(call):
            continue
        # A sequence's first position is unlike all others. What a fused activation gives needs no centring.
        typical = None if call is fed else call.given[..., 1:, :].flatten(0, -2).mean(0)
        settings, after, fused = {"typical": typical, "late": number > last}, takers(number), None
        if after and times[after[0].module] == 1 and "activation" in type(after[0].module).__module__:
            settings["activation"] = kernels.recognise_activation(after[0].module, call.output.device)
        if settings.get("activation"):
            fused, fed = names[after[0].module], after[-1]
            settings["feeds_linear"] = is_linear(fed)
        plans.append((names[call.module], fused, settings))
    return plans


def _gated_layers(model: Any, calls: list[_Call]) -> list[tuple[str, list[str]]]:
    """The modules that hold just `down(activation(gate(x)) * up(x))`, each with the names of its three layers."""
    names, found = {module: name for name, module in model.named_modules()}, []
    for gate, activation, up, down in zip(calls, calls[1:], calls[2:], calls[3:], strict=False):
        if gate.given is None or up.given is not gate.given or activation.given is not gate.output:
            continue
        parent = names[gate.module].rpartition(".")[0]
        is_whole = set(model.get_submodule(parent).children()) == {one.module for one in (gate, activation, up, down)}
        if (
            is_whole
            and activation.output.shape == up.output.shape
            and (activation.output * up.output).equal(down.given)
        ):
            found.append((parent, [names[one.module] for one in (gate, up, down)]))
    return found


def use_linear_layers(model: Any, run: Callable[[], object], dtype: torch.dtype, *, few_rows: bool = False) -> None:
    """Replace the linear layers that `run` calls. Each one's old weights are freed as its new ones are made."""
    calls = _trace(model, run)
    plans, gated = _plan_layers(model, calls), _gated_layers(model, calls) if model.device.type == "cpu" else []
    del calls  # they hold the old layers
    for name, fused, settings in plans:
        weights = kernels.linear_weights(model.get_submodule(name))
        assert weights
        model.set_submodule(name, kernels.Linear(*weights, dtype, few_rows=few_rows, **settings))
        if fused:
            model.set_submodule(fused, torch.nn.Identity())
    for parent, names in gated:
        layers = [model.get_submodule(name) for name in names]
        if all(isinstance(one, kernels.Linear) and not one.late for one in layers) and layers[0].activation:
            model.set_submodule(parent, kernels.Gated(*layers))


def detach_output_layer(model: Any) -> torch.nn.Linear:
    """Take the output layer out, so that the model's `logits` are the features that went into it."""
    layer = model.get_output_embeddings()
    if type(layer) is not torch.nn.Linear:
        raise NotImplementedError("this model's output layer is not linear")
    model.set_submodule(next(name for name, module in model.named_modules() if module is layer), torch.nn.Identity())
    return layer

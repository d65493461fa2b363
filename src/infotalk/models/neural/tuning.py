"""Putting the fast kernels into a Hugging Face model, by watching one pass through it."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

import torch
from transformers import AttentionInterface

from infotalk.models.neural import blocks, kernels
from infotalk.models.neural.attention import ATTENTION, attention

AttentionInterface.register(ATTENTION, attention)

_LOCAL_ATTENTION = ("sliding_window", "attention_chunk_size", "window_size", "local_attention")
# These go by name: another kind may differ only at far positions or at rare values, which no short probe would show.
_ROTARY_ATTENTION = ("LlamaAttention", "MistralAttention", "MixtralAttention", "Qwen2Attention")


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


class _Trace(NamedTuple):
    """Each call of a layer or of our attention in one pass, and each module's name and number of calls."""

    calls: list[_Call]
    names: dict[Any, str]
    times: Counter[Any]

    @property
    def attentions(self) -> dict[int, str]:
        """The names of the modules that call our attention just once, by the number of that call."""
        return {
            number: self.names[call.module]
            for number, call in enumerate(self.calls)
            if call.given is None and self.times[call.module] == 1
        }


def _trace(model: Any, run: Callable[[], object]) -> _Trace:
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
    names = {module: name for name, module in model.named_modules()}
    return _Trace(calls, names, Counter(call.module for call in calls))


class _Plan(NamedTuple):
    """How a linear layer is replaced: the name of an activation to fuse, and its stand-in's settings."""

    fused: str | None
    settings: dict[str, Any]


def _plan_layers(trace: _Trace) -> dict[str, _Plan]:
    """A plan for each linear layer that is called once, by its name."""
    calls, names, times = trace
    last = max(trace.attentions, default=len(calls))

    def is_linear(call: _Call) -> bool:
        return bool(kernels.linear_weights(call.module)) and times[call.module] == 1

    def takers(number: int) -> list[_Call]:
        """The calls right after this one, as long as each takes what the one before gave."""
        chain = pairwise(calls[number : number + 3])
        return [call for _, call in takewhile(lambda pair: pair[1].given is pair[0].output, chain)]

    plans, fed = {}, None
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
        plans[names[call.module]] = _Plan(fused, settings)
    return plans


def _gated_layers(model: Any, trace: _Trace) -> list[tuple[str, list[str]]]:
    """The modules that hold just `down(activation(gate(x)) * up(x))`, each with the names of its three layers."""
    calls, names, found = trace.calls, trace.names, []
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


def _norms(trace: _Trace) -> dict[str, torch.nn.Module]:
    """A stand-in for each module that is a plain root mean square norm, judged by its values."""
    stand_ins: dict[str, torch.nn.Module] = {}
    for module, given, output in trace.calls:
        weight, epsilon = getattr(module, "weight", None), getattr(module, "variance_epsilon", None)
        if not type(module).__name__.endswith("RMSNorm") or weight is None or epsilon is None:
            continue
        norm = blocks.RootMeanSquareNorm(weight, epsilon)
        if weight.shape == given.shape[-1:] and norm(given).allclose(output):
            stand_ins[trace.names[module]] = norm
    return stand_ins


def _rotary_projection(module: Any) -> tuple[torch.Tensor, torch.Tensor | None]:
    """The weights and biases of an attention module's queries, keys and values, as `RotaryAttention` takes them."""

    def joined(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor) -> torch.Tensor:
        return torch.cat([blocks.in_rotary_pairs(torch.cat([query, key]), module.head_dim), value])

    layers = module.q_proj, module.k_proj, module.v_proj
    bias = None if module.q_proj.bias is None else joined(*(layer.bias for layer in layers))
    return joined(*(layer.weight for layer in layers)), bias


def _is_rotary(module: Any) -> bool:
    """Whether `RotaryAttention` can stand in. Weights in 16 bits are left where they are, to save memory."""
    if type(module).__name__ not in _ROTARY_ATTENTION:
        return False
    layers = module.q_proj, module.k_proj, module.v_proj
    return all(type(layer) is torch.nn.Linear and layer.weight.dtype == torch.float32 for layer in layers)


def use_layers(model: Any, run: Callable[[], object], dtype: torch.dtype, *, few_rows: bool = False) -> None:
    """Replace the layers that `run` calls. Each one's old weights are freed as its new ones are made."""
    trace, is_cpu = _trace(model, run), model.device.type == "cpu"
    plans, attentions = _plan_layers(trace), list(trace.attentions.values())
    gated, norms = (_gated_layers(model, trace), _norms(trace)) if is_cpu else ([], {})
    gated = [(parent, names) for parent, names in gated if set(names) <= set(plans) and plans[names[0]].fused]
    del trace  # it holds the old layers
    linear = partial(kernels.Linear, dtype=dtype, few_rows=few_rows)

    for name, norm in norms.items():
        model.set_submodule(name, norm)
    for _, (gate, up, down) in gated:  # between these three, values stay in `dtype`
        plans[gate].settings["feeds_linear"] = plans[up].settings["feeds_linear"] = True
        plans[down].settings["typical"] = None
    for name in attentions:
        if is_cpu and _is_rotary(module := model.get_submodule(name)):
            query, _, _ = (plans.pop(f"{name}.{part}_proj") for part in "qkv")
            projection = linear(*_rotary_projection(module), **query.settings)
            model.set_submodule(name, blocks.RotaryAttention(module, projection))
        model.get_submodule(name).attention_dtype = dtype
        model.get_submodule(name).is_last_attention = name == attentions[-1]
    for name, (fused, settings) in plans.items():
        weights = kernels.linear_weights(model.get_submodule(name))
        assert weights
        model.set_submodule(name, linear(*weights, **settings))
        if fused:
            model.set_submodule(fused, torch.nn.Identity())
    for parent, names in gated:
        if not any(plans[name].settings["late"] for name in names):
            model.set_submodule(parent, blocks.Gated(*map(model.get_submodule, names)))


def detach_output_layer(model: Any) -> torch.nn.Linear:
    """Take the output layer out, so that the model's `logits` are the features that went into it."""
    layer = model.get_output_embeddings()
    if type(layer) is not torch.nn.Linear:
        raise NotImplementedError("this model's output layer is not linear")
    model.set_submodule(next(name for name, module in model.named_modules() if module is layer), torch.nn.Identity())
    return layer

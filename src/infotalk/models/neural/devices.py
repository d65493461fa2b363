"""Where a network runs, and how its batches are shared among the processor's cores."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import torch

from infotalk.errors import OptionError

Item = TypeVar("Item")
Out = TypeVar("Out")

# oneDNN compiles a kernel for each shape, and torch keeps them a second time. At the default of 1,024 each, they
# and the heap that they pin grow by over a gigabyte. The limits are read at a thread's first product, and never again.
_KERNEL_CACHES = {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "64", "LRU_CACHE_CAPACITY": "64"}
_ENVIRONMENT, _this_thread = threading.Lock(), threading.local()

_MPS_OUT_OF_MEMORY = ("out of memory", "Invalid buffer size")
_MOST_LANES = 16  # beyond this, threads would queue for the interpreter


def choose_device(name: str) -> torch.device:
    """The device that `--device` names; `auto` is CUDA, else Apple's MPS, else the CPU."""
    cards = torch.cuda.device_count() if torch.cuda.is_available() else 0
    available = ["cuda"] * bool(cards) + ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    available += [f"cuda:{card}" for card in range(cards)]
    if name != "auto" and name not in available:
        raise OptionError(f"--device is {name!r}; this machine has {', '.join(available)}")
    return torch.device(available[0] if name == "auto" else name)


def _limit_kernel_caches() -> None:
    """Take this thread's first product under `_KERNEL_CACHES`, and leave the environment as it was."""
    if getattr(_this_thread, "is_limited", False):
        return
    with _ENVIRONMENT:
        added = {name: size for name, size in _KERNEL_CACHES.items() if name not in os.environ}
        os.environ.update(added)
        try:
            _this_thread.is_limited = True
            onednn_product(torch.ones(2, 2), onednn_layout(torch.ones(2, 2)))
        finally:
            for name in added:
                del os.environ[name]


def onednn_layout(matrix: torch.Tensor) -> torch.Tensor:
    """A copy of a matrix, in the order in which `onednn_product` reads it."""
    _limit_kernel_caches()
    return torch.ops.mkldnn._reorder_linear_weight(matrix.contiguous(), 1024)


def onednn_product(
    x: torch.Tensor, matrix: torch.Tensor, bias: torch.Tensor | None = None, activation: tuple[str, str] | None = None
) -> torch.Tensor:
    """A linear layer, and after it an activation by oneDNN's name and algorithm."""
    _limit_kernel_caches()
    name, algorithm = activation or ("none", "")
    return torch.ops.mkldnn._linear_pointwise.default(x, matrix, bias, name, [], algorithm)


@cache
def _onednn_works(dtype: torch.dtype) -> bool:
    """The two calls above are private to torch: a build may lack them, and a release may change them."""
    try:
        ones = torch.ones(2, 2, dtype=dtype)
        return bool((onednn_product(ones, onednn_layout(ones)) == 2).all())
    except (AttributeError, RuntimeError, TypeError):
        return False


def has_onednn(device: torch.device, *, few_rows: bool = False) -> bool:
    """Whether to multiply with oneDNN. With AMD's AVX-512 it is twice as fast as torch's default.

    With AVX2 it is a little slower, but for `few_rows`, where it gains by having the weights laid out beforehand.
    """
    vectors = torch.backends.cpu.get_cpu_capability() in ("AVX512", "AVX2")[: 1 + few_rows]
    return device.type == "cpu" and vectors and torch.backends.mkldnn.is_available() and _onednn_works(torch.float32)


def quick_dtype(device: torch.device) -> torch.dtype:
    """The narrowest type whose matrix products this device has instructions for."""
    if device.type == "cuda":
        return torch.float16
    if hasattr(torch.cpu, "get_capabilities"):
        has_bfloat16 = torch.cpu.get_capabilities().get("avx512_bf16", False)
    else:
        has_bfloat16 = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
    return torch.bfloat16 if has_onednn(device) and has_bfloat16 and _onednn_works(torch.bfloat16) else torch.float32


def is_out_of_memory(error: RuntimeError) -> bool:
    """MPS has no class for this. It has one message for a full device, and another for one oversized tensor."""
    return isinstance(error, torch.OutOfMemoryError) or any(text in str(error) for text in _MPS_OUT_OF_MEMORY)


@cache
def _lanes(count: int, cores_each: int, process: int) -> ThreadPoolExecutor:
    """Threads that last as long as the process: new ones would each leave a heap of their own behind."""

    def start() -> None:
        torch.get_num_threads()  # a thread's first call sets it up, and would undo the next line
        torch.set_num_threads(cores_each)
        torch.set_flush_denormal(True)

    return ThreadPoolExecutor(count, initializer=start)


def by_size(items: Sequence[Item], costs: Sequence[float], device: torch.device) -> list[Sequence[Item]]:
    """Items, dearest first, in rounds for `in_lanes`.

    A whole dialogue can be most of the work. Left to one core, it would keep the others waiting, so the items that
    are well over a core's share get a round of their own, in which they share out all of the cores.
    """
    share = sum(costs) / min(torch.get_num_threads(), _MOST_LANES)
    large = sum(cost > 1.2 * share for cost in costs) if device.type == "cpu" else 0
    if large in (0, len(items)):
        return [items]
    return [items[:large], *by_size(items[large:], costs[large:], device)]


def in_lanes(function: Callable[[Item], Out], items: Sequence[Item], device: torch.device) -> list[Out]:
    """Map a function over batches, without gradients.

    On a CPU each core takes whole batches. That beats sharing each operation among the cores, which
    then wait for each other thousands of times a batch.
    """
    function, cores = torch.inference_mode()(function), torch.get_num_threads()
    most = min(cores, len(items), _MOST_LANES) if device.type == "cpu" else 1
    count = max((count for count in range(1, most + 1) if cores % count <= cores // 8), default=1)
    if count == 1:
        return [function(item) for item in items]
    try:
        return list(_lanes(count, cores // count, os.getpid()).map(function, items))
    finally:
        torch.set_num_threads(cores)  # a lane's setting would otherwise hold for every thread yet to start

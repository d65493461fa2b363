"""Where a network runs, and how its batches are shared among the processor's cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import torch

from infotalk.errors import OptionError

Item = TypeVar("Item")
Out = TypeVar("Out")

_MOST_LANES = 16  # beyond this, threads would queue for the interpreter


def choose_device(name: str) -> torch.device:
    """The device that `--device` names; `auto` is CUDA, else Apple's MPS, else the CPU."""
    cards = torch.cuda.device_count() if torch.cuda.is_available() else 0
    available = ["cuda"] * bool(cards) + ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    available += [f"cuda:{card}" for card in range(cards)]
    if name != "auto" and name not in available:
        raise OptionError(f"--device is {name!r}; this machine has {', '.join(available)}")
    return torch.device(available[0] if name == "auto" else name)


def has_onednn(device: torch.device) -> bool:
    """Whether oneDNN has vector kernels here. On AMD processors they are twice as fast as torch's default."""
    vectors = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return device.type == "cpu" and vectors and torch.backends.mkldnn.is_available()


def quick_dtype(device: torch.device) -> torch.dtype:
    """The narrowest type whose matrix products this device has instructions for."""
    if device.type == "cuda":
        return torch.float16
    return torch.bfloat16 if has_onednn(device) and torch.cpu._is_avx512_bf16_supported() else torch.float32


def is_out_of_memory(error: RuntimeError) -> bool:
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)  # MPS has no class for it


@cache
def _lanes(count: int, cores_each: int, process: int) -> ThreadPoolExecutor:
    """Threads that last as long as the process: new ones would each leave a heap of their own behind."""

    def start() -> None:
        torch.get_num_threads()  # a thread's first call sets it up, and would undo the next line
        torch.set_num_threads(cores_each)
        torch.set_flush_denormal(True)

    return ThreadPoolExecutor(count, initializer=start)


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

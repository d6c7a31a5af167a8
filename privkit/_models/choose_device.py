"""The one place that decides device and precision."""

from __future__ import annotations

import ctypes
import logging
import platform
import re
from functools import cache
from typing import TYPE_CHECKING

from privkit._types.errors import UsageError, describe

if TYPE_CHECKING:
    import torch

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3

log = logging.getLogger("privkit")


def check_device(name: str) -> None:
    """Refuse a device that is misspelt or absent. Only a named GPU costs the import of torch."""
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", name):
        raise UsageError(f"Unknown device '{name}'. Known: auto, cpu, cuda, cuda:N, mps.")
    if name not in ("auto", "cpu") and (reason := _why_absent(name) or _why_broken(name)):
        raise UsageError(f"Device '{name}' cannot be used: {reason}. Try --device cpu.")


def _why_absent(name: str) -> str | None:
    import torch

    if name == "mps":
        return None if torch.backends.mps.is_available() else "PyTorch sees no Apple GPU"
    if not torch.backends.cuda.is_built():
        return "this PyTorch was built without CUDA"
    count = torch.cuda.device_count()
    if int(name.partition(":")[2] or 0) >= count:
        return f"PyTorch sees {count} NVIDIA GPUs"
    return None


def _why_broken(name: str) -> str | None:
    """PyTorch also lists a card whose driver is too old, or for which it has no kernels."""
    import torch

    try:
        (torch.ones(2, 2, device=name) @ torch.ones(2, 2, device=name)).sum().item()
    except (RuntimeError, AssertionError) as error:
        return describe(error)
    return None


@cache
def choose_device(name: str) -> tuple[torch.device, torch.dtype]:
    """The device, and the quickest floating-point type that it has hardware for."""
    import torch

    check_device(name)
    if name == "auto":
        name = next((gpu for gpu in ("cuda", "mps") if not _why_absent(gpu)), "cpu")
        if name != "cpu" and (reason := _why_broken(name)):
            log.warning("The GPU does not work, so privkit runs on the CPU. %s", reason)
            name = "cpu"
    device = torch.device(name)
    if device.type == "cuda":
        has_bf16 = torch.cuda.get_device_capability(device) >= (8, 0)
    elif device.type == "cpu":
        has_bf16 = torch.cpu._is_avx512_bf16_supported()
        _reuse_freed_memory()
    else:
        has_bf16 = False
    # Never float16: gradients with respect to pixels underflow in it.
    return device, torch.bfloat16 if has_bf16 else torch.float32


def _reuse_freed_memory() -> None:
    """glibc returns each large tensor to the kernel, and page faults then slow every pass."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 64 * 2**20)
        libc.mallopt(_M_TRIM_THRESHOLD, 1024 * 2**20)

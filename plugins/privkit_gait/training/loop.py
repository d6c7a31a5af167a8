"""The optimization loop that all the networks share. It resumes after an interruption."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from privkit import Progress

_SECONDS_BETWEEN_CHECKPOINTS = 30


@dataclass(frozen=True)
class Run:
    seed: int
    steps: int
    device: torch.device
    dtype: torch.dtype
    checkpoint: Path
    progress: Progress


def fit(
    network: nn.Module, loss_of: Callable[[np.random.Generator], Tensor], run: Run, rate: float
) -> None:
    """`loss_of` draws a batch. Each step has its own seed, so a resumed run ends the same."""
    network.to(run.device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    # Muon needs far fewer steps than AdamW here, but takes only matrices.
    inner = [each for each in network.parameters() if each.ndim == 4 and min(each.shape[:2]) >= 16]
    matrices = [_as_matrix(kernel.detach()) for kernel in inner]
    rest = [each for each in network.parameters() if all(each is not kernel for kernel in inner)]
    optimizers = [
        torch.optim.Muon(matrices, rate, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, rate, betas=(0.9, 0.99), weight_decay=0.01),
    ]
    parts: list[nn.Module | torch.optim.Optimizer] = [network, *optimizers]
    first, saved_at = _resume(parts, run), time.monotonic()
    for step in range(first, run.steps):
        done = step / run.steps
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = rate * min(0.05 + done / 0.03, 1, (1 - done) / 0.7)
        rng = np.random.default_rng([run.seed, step])
        torch.manual_seed(rng.integers(2**32))
        with torch.autocast(run.device.type, torch.bfloat16, enabled=run.dtype == torch.bfloat16):
            loss = loss_of(rng)
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        for matrix, kernel in zip(matrices, inner, strict=True):
            matrix.grad = None if kernel.grad is None else _as_matrix(kernel.grad)
        for optimizer in optimizers:
            optimizer.step()
        run.progress(f"Training {type(network).__name__}", done)
        if time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
            _save(parts, step + 1, run)
            saved_at = time.monotonic()
    network.eval()


def _as_matrix(kernel: Tensor) -> Tensor:
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)


def _save(parts: list[nn.Module | torch.optim.Optimizer], step: int, run: Run) -> None:
    partial = run.checkpoint.with_suffix(".partial")
    torch.save({"step": step, "parts": [part.state_dict() for part in parts]}, partial)
    partial.replace(run.checkpoint)


def _resume(parts: list[nn.Module | torch.optim.Optimizer], run: Run) -> int:
    if not run.checkpoint.exists():
        return 0
    saved = torch.load(run.checkpoint, map_location=run.device, weights_only=True)
    for part, state in zip(parts, saved["parts"], strict=True):
        part.load_state_dict(state)
    return int(saved["step"])

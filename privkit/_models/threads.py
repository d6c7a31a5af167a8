"""Sharing a machine's cores among workers. `OMP_NUM_THREADS` is the one switch."""

import os

from threadpoolctl import threadpool_limits


def cores() -> int:
    """Those that this process may use, which under SLURM or taskset is not all of them."""
    if asked := os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip():
        return max(1, int(asked)) if asked.isdecimal() else 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def limit_threads(threads: int) -> None:
    """Before torch or OpenCV is imported. numpy already is, so it has to be told."""
    for variable in ("OMP", "MKL", "ORT_INTRA_OP"):
        os.environ[f"{variable}_NUM_THREADS"] = str(threads)
    os.environ["OPENCV_FOR_THREADS_NUM"] = str(threads)
    threadpool_limits(threads)

"""Process-wide settings for work that makes many small objects and short-lived arrays."""

import gc
import logging

import numpy as np
from threadpoolctl import threadpool_limits


def tune_process() -> None:
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False  # never shown
    threadpool_limits(1)  # at these sizes BLAS threads only spin; scale with workers instead
    gc.set_threshold(100_000)  # cells and replies hold no cycles, so scanning them finds nothing
    # Freeing one large block tells glibc to keep such memory (mallopt(3), M_MMAP_THRESHOLD).
    # Otherwise every batch returns its scratch arrays to the system and faults them in again.
    np.empty(2**20)

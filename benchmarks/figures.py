"""What a benchmark reports, and the small tools that all of them use."""

import os
import resource
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HISTORIES = {"cython": "cython/cython", "nvim-lspconfig": "neovim/nvim-lspconfig", "bitcoin-gui": "bitcoin-core/gui"}


class Skipped(Exception):
    """The benchmark lacks something. The message says what."""


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str = ""
    limit: float | None = None  # For a ratio, a count or memory. A time has none, since it would measure the machine.
    has_growth_limit: bool = False


def corpus(folder: str) -> Path:
    if not os.environ.get("PRECEDENT_CORPUS"):
        raise Skipped("PRECEDENT_CORPUS does not name a folder of review histories")
    return Path(os.environ["PRECEDENT_CORPUS"], folder)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def peak_megabytes(who: int = resource.RUSAGE_SELF) -> float:
    return resource.getrusage(who).ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)

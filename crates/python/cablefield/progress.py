"""Showing how far a long run has got."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from typing import TypeAlias

#: Whether to show progress, or a function of the work done and, if known, its total.
Progress: TypeAlias = bool | Callable[[int, int | None], object] | None

_PATIENCE = 1.0
_REFRESH = 0.25


class Meter:
    """A line on standard error that appears after a second, and is wiped at the end.

    By default it is shown only where someone watches: in a terminal or a notebook.
    """

    def __init__(self, progress: Progress, total: int | None, unit: str) -> None:
        if progress is None:
            is_terminal = sys.stderr is not None and sys.stderr.isatty()
            progress = is_terminal or "ipykernel" in sys.modules
        self.progress, self.total, self.unit = progress, total, unit
        self.start = time.monotonic()
        self.due, self.width = self.start + _PATIENCE, 0

    def __call__(self, done: int) -> None:
        if callable(self.progress):
            self.progress(done, self.total)
        elif self.progress and (now := time.monotonic()) >= self.due:
            share = (
                f" of {self.total:,} ({done / self.total:.0%})" if self.total else ""
            )
            self.due = now + _REFRESH
            self._show(f"{done:,}{share} {self.unit} in {now - self.start:.0f} s")

    def _show(self, line: str) -> None:
        print(f"\r{line:{self.width}}", end="" if line else "\r", file=sys.stderr)
        sys.stderr.flush()
        self.width = len(line)

    def __enter__(self) -> Meter:  # noqa: PYI034, since Python 3.10 has no Self
        return self

    def __exit__(self, *_: object) -> None:
        if self.width:
            self._show("")

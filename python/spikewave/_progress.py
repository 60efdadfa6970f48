"""Shows how far a call has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NoReturn

from tqdm import tqdm

from ._records import Record

# A call that ends sooner shows no bar.
QUIET_SECONDS = 1.0


@dataclass(frozen=True)
class Progress(Record):
    phase: str
    """What is under way, such as "solving" or "writing"."""
    share: float
    """The part of this phase that is done, from 0 to 1."""
    rate: float
    """The node-steps taken in each second so far."""


ProgressListener = Callable[[Progress], object]


class ProgressBar:
    def __init__(self) -> None:
        self._started = time.monotonic()
        self._bar: tqdm[NoReturn] | None = None

    def update(self, progress: Progress) -> None:
        if time.monotonic() - self._started < QUIET_SECONDS or sys.stderr is None:
            return
        if self._bar is None or self._bar.desc != progress.phase:
            self.close()
            # A log cannot redraw a line, so it gets few.
            is_watched = sys.stderr.isatty() or "ipykernel" in sys.modules
            self._bar = tqdm(
                desc=progress.phase,
                total=1,
                initial=min(progress.share, 1),
                bar_format="{desc} {bar:28} {percentage:3.0f}% [{elapsed}<{remaining}]",
                mininterval=0.2 if is_watched else 5,
                miniters=0,
                leave=False,
            )
        self._bar.update(min(progress.share, 1) - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


@contextmanager
def listening(progress: bool | ProgressListener) -> Iterator[ProgressListener | None]:
    """Gives the listener that a call's `progress` option asks for, and clears its bar afterwards."""
    bar = ProgressBar()
    try:
        yield progress if callable(progress) else bar.update if progress else None
    finally:
        bar.close()

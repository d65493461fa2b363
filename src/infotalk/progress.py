"""What a command is doing, and for how long, on stderr.

Work is wrapped in `progress`, which shows nothing by itself. Inside `showing_progress` a thread reports whatever is
under way, so time is seen to pass even where the work cannot be counted.
"""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size
from rich.console import Console

# Seconds between reports. A terminal's one line is written over, and a log gets a line each time.
_TERMINAL_SECONDS, _LOG_SECONDS = 0.5, 4.0


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


@dataclass(eq=False)
class _Task:
    description: str
    total: float | None
    started: float
    done: float = 0.0
    last_advanced: float = 0.0

    def advance(self, amount: float) -> None:
        self.done += amount
        self.last_advanced = time.monotonic()

    def __str__(self) -> str:
        if not self.total or self.done <= 0:
            return self.description
        share = min(self.done / self.total, 1)
        left = self.started + (self.last_advanced - self.started) / share - time.monotonic()
        return f"{self.description} {share:.0%}" + (f", {_clock(left)} left" if left >= 1 else "")


class _Display:
    """`tasks` are those under way, each inside the one before."""

    def __init__(self) -> None:
        self.console, self.stream = Console(stderr=True), sys.stderr
        self.writes_over = self.console.is_jupyter or (self.console.is_terminal and not self.console.is_dumb_terminal)
        self.tasks: list[_Task] = []
        self.started, self.ended = time.monotonic(), threading.Event()
        self._lock, self._cells_in_use = threading.Lock(), 0

    def watch(self) -> None:
        while not self.ended.wait(_TERMINAL_SECONDS if self.writes_over else _LOG_SECONDS):
            tasks = list(self.tasks)
            doing = " > ".join(map(str, tasks[:1] + tasks[1:][-1:]))  # the outermost and the innermost
            self.write(f"{_clock(time.monotonic() - self.started)} {doing or 'Working'}", stays=not self.writes_over)

    def write(self, line: str, *, stays: bool) -> None:
        """Write a line in the place of the last one that was not to stay."""
        line = "".join(character if character.isprintable() else " " for character in line)
        if not stays:  # a line that wraps cannot be written over
            line = set_cell_size(line, min(cell_len(line), self.console.width - 1))
        # A closed stderr must not cost anyone their results.
        with self._lock, suppress(OSError, ValueError):
            if stays or line or self._cells_in_use:
                self.stream.write(line + " " * (self._cells_in_use - cell_len(line)) + ("\n" if stays else "\r"))
                self.stream.flush()
            self._cells_in_use = 0 if stays else cell_len(line)


_DISPLAY: ContextVar[_Display | None] = ContextVar("display", default=None)


@contextmanager
def _displaying(display: _Display | None) -> Iterator[None]:
    token = _DISPLAY.set(display)
    try:
        yield
    finally:
        _DISPLAY.reset(token)


@contextmanager
def showing_progress(*, quiet: bool = False) -> Iterator[None]:
    """Report the work inside, unless `quiet`. A command inside another reports through the outer one."""
    if quiet or _DISPLAY.get() or sys.stderr is None:
        with _displaying(None if quiet else _DISPLAY.get()):
            yield
        return
    display = _Display()
    watcher = threading.Thread(target=display.watch, name="infotalk progress", daemon=True)
    watcher.start()
    try:
        with _displaying(display):
            yield
    finally:
        display.ended.set()
        watcher.join()
        display.write("", stays=False)


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Name the work inside. If it has a `total`, call what this yields with each amount that is done."""
    display, task = _DISPLAY.get(), _Task(description, total, time.monotonic())
    tasks = display.tasks if display else []
    tasks.append(task)
    try:
        yield task.advance
    finally:
        tasks.remove(task)


def tell(message: str) -> None:
    """Show a line that stays, while the work goes on."""
    if display := _DISPLAY.get():
        display.write(message, stays=True)

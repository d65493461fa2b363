"""Progress on stderr, with the time left."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from infotalk.engine.run import Run
from infotalk.options.running import OutputOptions

_LOG_SECONDS = 15


def tell(run: Run, message: str) -> None:
    """Show a line while the work goes on."""
    if not run.peek(OutputOptions).quiet:
        Console(stderr=True).print(message, markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextmanager
def progress(run: Run, description: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes each amount of work done: a bar on a terminal, lines in a log."""
    console = Console(stderr=True)
    if console.is_terminal or console.is_jupyter:
        columns = (
            TextColumn(description, markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
        )
        quiet = run.peek(OutputOptions).quiet
        with Progress(*columns, console=console, transient=True, disable=quiet, speed_estimate_period=3600) as bar:
            task = bar.add_task(description, total=total)
            bar.advance(task, 0)
            yield lambda amount: bar.advance(task, amount)
        return
    started = shown = time.monotonic()
    done = 0.0

    def advance(amount: float) -> None:
        nonlocal done, shown
        done += amount
        if done and time.monotonic() - shown > _LOG_SECONDS:
            shown = time.monotonic()
            left = timedelta(seconds=round((shown - started) * max(total - done, 0) / done))
            tell(run, f"{description}: {done / total:.0%}, {left} left")

    yield advance

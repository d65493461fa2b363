"""What is shown while a command works. Each test holds the work up until the line that it expects has come."""

import io
import re
import sys
import threading

import pytest
from paired import script

import infotalk
from infotalk import progress as module
from infotalk.engine import execute, writing
from infotalk.progress import progress, showing_progress, tell

PATIENCE = 60  # seconds, after which a line that has not come fails its test


class Stderr(io.StringIO):
    def __init__(self, *, is_terminal):
        super().__init__()
        self.isatty = lambda: is_terminal
        self.written = threading.Condition()

    def write(self, text):
        with self.written:
            super().write(text)
            self.written.notify_all()

    def wait_for(self, pattern):
        with self.written:
            assert self.written.wait_for(lambda: re.search(pattern, self.getvalue()), PATIENCE), self.getvalue()


@pytest.fixture
def stderr(monkeypatch):
    """Put a terminal or a log in the place of stderr."""
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.setattr(module, "_TERMINAL_SECONDS", 0.002)
    monkeypatch.setattr(module, "_LOG_SECONDS", 0.002)

    def replace(*, is_terminal):
        monkeypatch.setattr(sys, "stderr", Stderr(is_terminal=is_terminal))
        return sys.stderr

    return replace


@pytest.mark.parametrize("is_terminal", [True, False])
def test_reading_each_step_and_writing_are_shown_though_they_count_nothing(stderr, monkeypatch, tmp_path, is_terminal):
    from infotalk.analyses.turns import step as turns

    shown = stderr(is_terminal=is_terminal)

    def hold_up(owner, name, until):
        function = getattr(owner, name)

        def held(*arguments):
            shown.wait_for(until)
            return function(*arguments)

        monkeypatch.setattr(owner, name, held)

    hold_up(execute, "read_input", r"\d:\d\d Reading")
    hold_up(turns, "add_turns", rf"\d:\d\d {infotalk.catalogue.registry.STEPS['turns'].title}")
    hold_up(writing, "write_table", r"\d:\d\d Writing > utterances\.csv")
    infotalk.turns(script("A: shall we go", "B: yes we shall"), output=tmp_path, no_figures=True)
    assert ("\r" in shown.getvalue()) == is_terminal and ("\n" in shown.getvalue()) != is_terminal
    assert "infotalk progress" not in [thread.name for thread in threading.enumerate()]


def test_a_terminal_is_left_with_only_what_was_told_even_after_a_fault(stderr):
    shown = stderr(is_terminal=True)
    with pytest.raises(KeyboardInterrupt), showing_progress(), progress("step"), progress("counting", 4) as advance:
        advance(1)
        shown.wait_for("step > counting 25%")
        tell("kept")
        with progress("\x1b[2J" + "長" * 80):
            shown.wait_for("長")
        raise KeyboardInterrupt
    told, status = shown.getvalue().split("\n")
    assert told.split("\r")[-1].rstrip() == "kept"
    *earlier, last, after = status.split("\r")
    assert not last.strip() and not after and len(last) >= module.cell_len(earlier[-1].rstrip())
    assert "\x1b" not in status and max(map(module.cell_len, earlier)) < 60


def test_quiet_shows_nothing_and_starts_no_thread(stderr):
    shown, threads = stderr(is_terminal=True), []

    def measure(a, b):
        threads.extend(thread.name for thread in threading.enumerate())
        tell("unwanted")
        return 1.0

    infotalk.couple(script("A: shall we go", "B: yes we shall"), measures={"mine": measure}, draws=0, quiet=True)
    assert threads and "infotalk progress" not in threads and not shown.getvalue()

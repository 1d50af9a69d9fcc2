"""Notes and progress for the user, on stderr.

`logging.getLogger("abc_netid").setLevel("ERROR")` silences both.
"""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_logger = logging.getLogger("abc_netid")

_SECONDS_BETWEEN_REDRAWS = 0.2
_SECONDS_BETWEEN_LOG_LINES = 10.0


class _StatusLine:
    """The unfinished line at the foot of a terminal."""

    width = 0

    def draw(self, text: str) -> None:
        sys.stderr.write(f"\r{text:<{self.width}}" + ("" if text else "\r"))
        sys.stderr.flush()
        self.width = len(text)

    def clear(self) -> None:
        if self.width:
            self.draw("")


_status = _StatusLine()


def _wanted() -> bool:
    return _logger.isEnabledFor(logging.WARNING)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def note(text: str) -> None:
    """Say one line."""
    if _wanted():
        _status.clear()
        print(text, file=sys.stderr, flush=True)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A function that shows how far slow work has come; call it as often as you like.

    A terminal or notebook gets one line, redrawn. A log gets a line now and then. Quick work
    shows nothing.
    """
    live = sys.stderr.isatty() or "ipykernel" in type(sys.stderr).__module__
    pause = _SECONDS_BETWEEN_REDRAWS if live else _SECONDS_BETWEEN_LOG_LINES
    shown = time.monotonic()

    def show(text: str) -> None:
        nonlocal shown
        if _wanted() and time.monotonic() - shown >= pause:
            shown = time.monotonic()
            (_status.draw if live else note)(text)

    try:
        yield show
    finally:
        _status.clear()

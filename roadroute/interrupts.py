"""Keep Ctrl-C from being lost or disguised by a library.

NumPy drops any exception that is raised while it compares a dtype with one of pandas', and pyproj
any that is raised while it logs. Numba makes a SystemError of one raised as a kernel returns.
"""

import signal
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from types import FrameType
from typing import TypeVar

Piece = TypeVar("Piece")
Handler = Callable[[int, FrameType | None], object]

_presses = 0


@contextmanager
def heeding_ctrl_c() -> Iterator[Callable[[], None]]:
    """A block in which Ctrl-C was pressed ends in a KeyboardInterrupt, whatever became of it.

    A long block calls what it is given, to end sooner. A program's own handlers are left alone.
    """
    if threading.current_thread() is not threading.main_thread():
        yield lambda: None
        return
    presses_before = _presses

    def stop_if_pressed() -> None:
        if _presses > presses_before:
            raise KeyboardInterrupt from None

    is_outermost = _replace_handler(signal.default_int_handler, _press)
    try:
        yield stop_if_pressed
    except Exception:
        stop_if_pressed()
        raise
    finally:
        if is_outermost:
            _replace_handler(_press, signal.default_int_handler)
    stop_if_pressed()


def interruptible(pieces: Generator[Piece, None, None]) -> Iterator[Piece]:
    """The same pieces, each made while heeding Ctrl-C. Between them no handler is held."""
    with closing(pieces):
        while True:
            with heeding_ctrl_c():
                try:
                    piece = next(pieces)
                except StopIteration:
                    return
            yield piece


def _press(number: int, frame: FrameType | None) -> None:
    global _presses
    _presses += 1
    _replace_handler(_press, signal.default_int_handler)  # a block's own clean-up may be what stops
    raise KeyboardInterrupt


def _replace_handler(old: Handler, new: Handler) -> bool:
    """For Ctrl-C, and for SIGTERM, which the command line treats alike. True if one had `old`."""
    numbers = [n for n in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(n) is old]
    for number in numbers:
        signal.signal(number, new)
    return bool(numbers)

"""Holding Ctrl-C back where it would do harm."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator


@contextlib.contextmanager
def held_back(*signals: signal.Signals) -> Iterator[Callable[[], None]]:
    """The signals take effect, as KeyboardInterrupt, only at the end or when the given function is called."""
    received: list[int] = []

    def let_through() -> None:
        if received:
            raise KeyboardInterrupt

    held = signals if threading.current_thread() is threading.main_thread() else ()
    handlers = {each: signal.signal(each, lambda number, frame: received.append(number)) for each in held}
    try:
        yield let_through
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    let_through()

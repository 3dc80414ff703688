"""Holding Ctrl-C back where it would do harm."""

import contextlib
import signal
import threading
from collections.abc import Iterator


@contextlib.contextmanager
def held_back(*signals: signal.Signals) -> Iterator[None]:
    """The signals take effect only at the end, as KeyboardInterrupt."""
    received: list[int] = []
    held = signals if threading.current_thread() is threading.main_thread() else ()
    handlers = {each: signal.signal(each, lambda number, frame: received.append(number)) for each in held}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if received:
        raise KeyboardInterrupt

"""Tell what the clock or chance changed from what the migration did."""

import contextlib
import re
import time
from collections.abc import Iterator
from datetime import datetime, timezone
from difflib import SequenceMatcher
from typing import Any

from codemods.verify.differences import Difference

UUID = r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}"
# A time of day is one token, and so is what could be a random word.
TOKEN = re.compile(rf"{UUID}|\d\d:\d\d(?::\d\d)?(?:\.\d+)?|\d+\.\d+|[^\W_]+|.", re.DOTALL)
CLOCK = re.compile(r"(?<![\d:+-])(\d\d):(\d\d)")
MINUTES_APART = 10
MOMENT = re.compile(
    r"(\d{4})-?(\d\d)-?(\d\d)[T _-]?(\d\d):?(\d\d):?(\d\d)(?:[.,]\d+)?(?:\+00:?00|Z)?"
    r"|\b(1\d{9})(?:\.\d+|\d{3})?\b"
)


def explains(difference: Difference, on_2: Difference | None, on_3: Difference | None) -> bool:
    """Whether two sides differ only where one of them differs from itself, as `on_2` and `on_3` show."""
    if not all(isinstance(each, str) for each in (difference.before, difference.after)):
        return bool(on_2 or on_3)
    if on_2 and on_3 and not _show_one_time(str(on_2.after), str(on_3.after)):
        return False
    old, new = TOKEN.findall(difference.before), TOKEN.findall(difference.after)
    loose_old, loose_new = (set(_changing(tokens, own)) for tokens, own in ((old, on_2), (new, on_3)))
    for in_old, in_new in _changes(old, new):
        is_loose = loose_old.issuperset(in_old), loose_new.issuperset(in_new)
        # Token for token, one side may happen to stand still between its two loads.
        if not (any(is_loose) if len(in_old) == len(in_new) else all(is_loose)):
            return False
    return True


def _show_one_time(*second_readings: str) -> bool:
    """Both sides are loaded again at the same moment, so their clocks agree."""
    old, new = (
        [int(hour) * 60 + int(minute) for hour, minute in CLOCK.findall(each)] for each in second_readings
    )
    return all(min((a - b) % 1440, (b - a) % 1440) <= MINUTES_APART for a, b in zip(old, new, strict=False))


def _changing(tokens: list[str], own: Difference | None) -> Iterator[int]:
    for in_first, _ in _changes(tokens, TOKEN.findall(str(own.after))) if own else ():
        yield from in_first


def _changes(old: list[str], new: list[str]) -> Iterator[tuple[range, range]]:
    if len(old) == len(new):
        yield from ((range(n, n + 1), range(n, n + 1)) for n in range(len(old)) if old[n] != new[n])
        return
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
        if kind != "equal":
            yield range(old_start, old_end), range(new_start, new_end)


def steadied(value: Any, run_id: str, since: float) -> Any:
    """A run is made only once, so here its own id, moments within it and UUIDs are known by their form."""
    if isinstance(value, dict):
        return {key: steadied(item, run_id, since) for key, item in value.items()}
    if isinstance(value, list):
        return [steadied(item, run_id, since) for item in value]
    if isinstance(value, int | float) and since <= value <= time.time():
        return "<now>"
    if not isinstance(value, str):
        return value
    value = re.sub(UUID, "<uuid>", value.replace(run_id, "<run id>"))
    return MOMENT.sub(lambda match: "<now>" if _is_since(match, since) else match[0], value)


def _is_since(match: re.Match[str], since: float) -> bool:
    moments = [float(match[7] or 0)]
    with contextlib.suppress(ValueError, TypeError, OverflowError):
        local = datetime(*map(int, match.groups()[:6]))  # type: ignore[arg-type]
        moments = [local.timestamp(), local.replace(tzinfo=timezone.utc).timestamp()]
    return any(since - 1 <= each <= time.time() for each in moments)

"""Names in messages: a misspelt one, or a long list."""

from collections.abc import Sequence


def no_such(noun: str, name: str, known: Sequence[str]) -> str:
    import difflib

    close = difflib.get_close_matches(name.lower(), known, n=1)
    hint = f"Did you mean {close[0]!r}?" if close else f"The {noun}s are {', '.join(known)}."
    return f"there is no {noun} {name!r}. {hint}"


def first_of(names: Sequence[str], at_most: int) -> str:
    more = f" and {len(names) - at_most} more" if len(names) > at_most else ""
    return ", ".join(names[:at_most]) + more

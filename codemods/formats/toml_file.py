"""TOML, such as pyproject.toml and Pipfile."""

from collections.abc import Iterator

import msgspec

from codemods.core.positions import Positions
from codemods.formats.entry import Entry, Unparsable, locate


def entries(text: str) -> list[Entry]:
    try:
        document = msgspec.toml.decode(text)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Unparsable from error
    file, found, offset = Positions(text), [], 0
    for keys, value in _strings((), document):
        # Values come in the order that they are written, unless a table is taken up again later.
        places = (text.find(f"{quote}{value}{quote}", start) for start in (offset, 0) for quote in "\"'")
        offset = next((place + 1 for place in places if place >= 0), offset)
        found.append(Entry(keys, value, locate(file, value, offset)))
    return found


def _strings(keys: tuple[str, ...], value: object) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _strings((*keys, str(key)), child)
    elif isinstance(value, str):
        yield keys, value

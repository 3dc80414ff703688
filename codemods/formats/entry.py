"""What every format is parsed into."""

from codemods.core.positions import Positions
from codemods.core.spans import Fact, Span


class Entry(Fact, frozen=True):
    """One scalar of a file."""

    keys: tuple[str, ...]  # the way to it from the top; an item of a list is under its number
    value: str | None  # None if the key stands alone
    span: Span  # of the value as it is written
    key_span: Span | None = None  # in YAML and INI files

    @property
    def key(self) -> str:
        return self.keys[-1] if self.keys else ""


class Unparsable(Exception):
    """The text is not of this format."""


def locate(file: Positions, text: str, start: int) -> Span:
    """Where `text` is first written from an offset on, for a parser that does not tell."""
    found = file.text.find(text, start)
    return file.span_between(*((start, start) if found < 0 else (found, found + len(text))))

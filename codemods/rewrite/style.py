"""A file's habits, so that new code looks as if it had always been there."""

import json
import re
from functools import cached_property

from codemods.core.positions import Positions

_FIRST_INDENT = re.compile(r"^[^\s#].*([:(\[{])\n+([ \t]+)\S", re.MULTILINE)
_SHORTEST_LIMIT, _LONGEST_LIMIT = 88, 120


class Style:
    def __init__(self, file: Positions) -> None:
        self._file = file

    @cached_property
    def quote(self) -> str:
        def opened(quote: str) -> int:
            return sum(self._file.text.count(before + quote) for before in ("=", "(", "[", "= ", ": "))

        return "'" if opened("'") > opened('"') else '"'

    @cached_property
    def unit(self) -> str:
        """One level of indentation within brackets, which may be deeper than that of a block."""
        found = _FIRST_INDENT.findall(self._file.text)
        continued = [indent for opening, indent in found if opening != ":"]
        return min(continued or [indent for _, indent in found], key=len, default="    ")

    @cached_property
    def limit(self) -> int:
        lengths = (length for length in map(len, self._file.lines) if length <= _LONGEST_LIMIT)
        return max(_SHORTEST_LIMIT, max(lengths, default=0))

    def too_long(self, line: str) -> bool:
        """Whether a line is too long through our doing. The user's own long lines stay."""
        if len(line) <= _SHORTEST_LIMIT or len(line) <= self.limit:
            return False
        return len(line.partition("  # ")[0]) > self.limit and line.strip().rstrip(",") not in self._file.text

    def literal(self, json_text: str, quote: str = "") -> str:
        return _python(json.loads(json_text), quote or self.quote)


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _python(value: object, quote: str) -> str:
    if isinstance(value, list):
        return f"[{', '.join(_python(item, quote) for item in value)}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_python(k, quote)}: {_python(v, quote)}' for k, v in value.items())}}}"
    if isinstance(value, str) and "'" not in value and '"' not in value:
        return quote + repr(value)[1:-1] + quote
    return repr(value)

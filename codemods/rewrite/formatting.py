"""Keeping a rewritten file as the project's formatter and import sorter had it.

The project may use another release of a formatter than ours, and releases differ about a few statements.
So a statement is laid out only if our release agreed with how it stood before the rewrite.
"""

import ast
import io
import tokenize
from collections import Counter
from collections.abc import Iterator, Set
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path
from typing import NamedTuple

from codemods.core.positions import Positions
from codemods.read.python.module import imported_path, local_name
from codemods.read.python.parsing import parse, tokens
from codemods.rewrite.formatters import Formatter, Tool, formatter_of, sorters_of
from codemods.rewrite.guard import objection
from codemods.rewrite.import_block import Splice
from codemods.rewrite.import_run import PRAGMA

_MOST_DISPUTED = 0.2  # of its statements; a file with more was not formatted by any release


class _Statement(NamedTuple):
    """A simple statement or the header of a block."""

    lines: range  # counted from 0
    above: str  # the blank lines and comments before it
    code: str

    @property
    def previous_line(self) -> int:
        """The last line of the code before it."""
        return self.lines.start - self.above.count("\n") - 1


def kept_formatted(path: str, file: Positions, new: str) -> list[Splice]:
    """The splices that lead to `new` as the project's tools would have it; none if that is `new` itself."""
    old, result = file.text, new
    # Whatever stops a tool, from a mistake in its settings to a crash, leaves the rewrite as good as it was.
    with suppress(Exception):
        result = _sorted(sorters_of(Path(path)), old, result)
    with suppress(Exception):
        if formatter := formatter_of(Path(path)):
            result = _formatted(formatter, old, result)
    if result == new or objection(path, old, result):
        return []
    starts, lines = [*file.line_starts[:-1], len(old)], _lines(result)
    return [
        Splice(starts[first], starts[last], "".join(lines[new_first:new_last]))
        for kind, first, last, new_first, new_last in SequenceMatcher(None, _lines(old), lines).get_opcodes()
        if kind != "equal"
    ]


def _sorted(sorters: list[Tool], old: str, new: str) -> str:
    for sort in sorters:
        if (result := sort(new)) == new or sort(old) == old:
            return result if result == new or _last_imports(result) == _last_imports(new) else new
    return new


def _last_imports(text: str) -> dict[str, str]:
    """Where two imports bind one name, their order matters."""
    nodes = (node for node in ast.walk(parse(text)) if isinstance(node, ast.Import | ast.ImportFrom))
    return {
        local_name(alias): imported_path(node, alias)
        for node in nodes
        for alias in node.names
        if alias.asname or isinstance(node, ast.ImportFrom)
    }


def _formatted(formatter: Formatter, old: str, new: str) -> str:
    exact = cache(formatter.format)
    # Black counts a linter's comment in the width of a line, and ruff does not.
    has_new_pragma = any(map(PRAGMA.search, {*_lines(new)} - {*_lines(old)}))
    quick = formatter.stand_in if formatter.stand_in and not has_new_pragma else exact
    complaints = _complaints(new, quick(new))
    if not complaints or complaints == _complaints(old, quick(old)) or exact(new) == new:
        return new
    ideal_old, ideal_new = exact(old), exact(new)
    result = ideal_new if ideal_old == old else _where_agreed(old, ideal_old, new, ideal_new)
    return result if ast.dump(parse(result)) == ast.dump(parse(new)) else new


def _complaints(text: str, ideal: str) -> dict[str, int]:
    counts = Counter(_lines(text))
    counts.subtract(_lines(ideal))
    return {line: count for line, count in counts.items() if count}


def _where_agreed(old: str, ideal_old: str, new: str, ideal_new: str) -> str:
    """`ideal_new`, but for the statements and blank lines in which `old` differed from `ideal_old`."""
    before = list(zip(_statements(old), _statements(ideal_old), strict=True))
    disputed = [own for own, ideal in before if own.code != ideal.code]
    if len(disputed) > len(before) * _MOST_DISPUTED:
        return new
    matcher = SequenceMatcher(None, _lines(old), _lines(new))
    kept_code = _followed(matcher, {line for each in disputed for line in each.lines})
    gaps = [own for own, ideal in before if own.above != ideal.above]
    # A gap is known by the line on either side, as the rewrite may have taken one away.
    below_gap = _followed(matcher, {each.lines.start for each in gaps})
    above_gap = _followed(matcher, {each.previous_line for each in gaps})
    return "".join(
        (own if own.lines.start in below_gap or own.previous_line in above_gap else ideal).above
        + (ideal if kept_code.isdisjoint(own.lines) else own).code
        for own, ideal in zip(_statements(new), _statements(ideal_new), strict=True)
    )


def _followed(matcher: "SequenceMatcher[str]", lines: Set[int]) -> set[int]:
    """The lines that some have become."""
    found: set[int] = set()
    for kind, first, last, new_first, new_last in matcher.get_opcodes():
        if kind == "equal":
            found.update(line - first + new_first for line in range(first, last) if line in lines)
        elif not lines.isdisjoint(range(first, last)):
            found.update(range(new_first, new_last))
    return found


def _statements(text: str) -> Iterator[_Statement]:
    """All of the text. The last has no code, only what follows the code."""
    lines, done, start = _lines(text), 0, None
    for token in tokens(text):
        if token.type == tokenize.NEWLINE and start is not None:
            end = token.start[0]
            yield _Statement(range(start, end), "".join(lines[done:start]), "".join(lines[start:end]))
            done, start = end, None
        elif start is None and token.string.strip() and token.type != tokenize.COMMENT:
            start = token.start[0] - 1
    yield _Statement(range(len(lines), len(lines)), "".join(lines[done:]), "")


def _lines(text: str) -> list[str]:
    return io.StringIO(text).readlines()

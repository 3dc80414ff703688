"""Read the generated tables: sorted lines of tab-separated cells, keyed by a dotted path."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).with_name("tables")
SAME_AS_LEFT = "="


@cache
def _lines(table: str) -> list[str]:
    return (FOLDER / f"{table}.tsv").read_text(encoding="utf-8").splitlines()


def _cells(line: str) -> list[str]:
    cells: list[str] = []
    for cell in line.split("\t"):
        cells.append(cells[-1] if cell == SAME_AS_LEFT else cell)
    return cells


def find(table: str, key: str) -> list[str] | None:
    """The cells after `key`. A binary search, so that only the rows asked for are ever parsed."""
    lines = _lines(table)
    start = key + "\t"
    index = bisect_left(lines, start)
    if index < len(lines) and lines[index].startswith(start):
        return _cells(lines[index])[1:]
    return None


def rows(table: str) -> Iterator[list[str]]:
    """Every row, key first."""
    return map(_cells, _lines(table))


def prefixes(dotted: str) -> Iterator[str]:
    """`a.b.c`, `a.b`, `a`."""
    while dotted:
        yield dotted
        dotted = dotted.rpartition(".")[0]

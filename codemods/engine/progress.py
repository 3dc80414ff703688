"""A progress bar, for a terminal only."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

import click

from codemods.engine.workers import is_worker

_Item = TypeVar("_Item")

_FILES_WORTH_A_BAR = 50
_ERASE_LINE = "\x1b[1A\x1b[2K"


def with_progress(label: str, results: Iterable[_Item], length: int) -> Iterator[_Item]:
    if length < _FILES_WORTH_A_BAR or not sys.stderr.isatty() or is_worker():
        yield from results
        return
    with click.progressbar(results, length, label, show_pos=True, file=sys.stderr) as bar:
        yield from bar
    click.echo(_ERASE_LINE, nl=False, err=True)

"""Giving each statement of `a; b` or `if x: a` a line of its own, so that lines can go between them."""

from itertools import pairwise
from typing import NamedTuple

from codemods.core.spans import Span
from codemods.read.python.module import Module
from codemods.rewrite.style import indentation


class SharedLine(NamedTuple):
    indent: str  # that its statements will have
    gaps: list[Span]  # before and between them, each of which becomes a line break


def shared_line(module: Module, statement: Span, unit: str) -> SharedLine:
    blocks = (
        getattr(node, field, ())
        for node in set(module.parents.values())
        for field in ("body", "orelse", "finalbody")
    )
    spans = next(
        found
        for block in blocks
        if type(block) is list and statement in (found := list(map(module.span, block)))
    )
    first = last = spans.index(statement)
    while first and spans[first - 1].end_line == spans[first].line:
        first -= 1
    while last + 1 < len(spans) and spans[last].end_line == spans[last + 1].line:
        last += 1
    gaps = [one.end.through(other.start) for one, other in pairwise(spans[first : last + 1])]
    start = spans[first].start
    lead = module.lines[start.line - 1][: start.column]
    if not lead.strip():
        return SharedLine(lead, gaps)
    after_colon = Span(start.line, len(lead.rstrip()), start.line, start.column)
    return SharedLine(indentation(lead) + unit, [after_colon, *gaps])

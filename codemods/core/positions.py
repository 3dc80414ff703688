"""Converting between spans and offsets."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate, count
from operator import add

from codemods.core.spans import Span


class Positions:
    def __init__(self, text: str) -> None:
        self.text = text  # with Unix newlines

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def line_starts(self) -> list[int]:
        return list(map(add, accumulate(map(len, self.lines), initial=0), count()))

    def offsets(self, span: Span) -> tuple[int, int]:
        starts = self.line_starts
        return starts[span.line - 1] + span.column, starts[span.end_line - 1] + span.end_column

    def span_between(self, start: int, end: int) -> Span:
        starts = self.line_starts
        line, end_line = bisect_right(starts, start), bisect_right(starts, end)
        return Span(line, start - starts[line - 1], end_line, end - starts[end_line - 1])

    def source(self, span: Span) -> str:
        start, end = self.offsets(span)
        return self.text[start:end]

    def holds_comment(self, span: Span) -> bool:
        """Whether replacing an expression may lose a comment."""
        return span.line < span.end_line and "#" in self.source(span)

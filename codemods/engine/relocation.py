"""Where a finding is once its file has been rewritten."""

import difflib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby
from operator import attrgetter, itemgetter

from msgspec.structs import replace

from codemods.core.findings import Finding
from codemods.core.outcome import Change


def followed(findings: Iterable[Finding], changes: Iterable[Change]) -> Iterator[Finding]:
    by_path = {change.path: change for change in changes}
    for path, in_file in groupby(findings, attrgetter("path")):
        if path in by_path:
            yield from map(_Follower(by_path[path]).followed, in_file)
        else:
            yield from in_file


class _Follower:
    def __init__(self, change: Change) -> None:
        self._stretches = change.stretches
        self._ends = [end for _, end, _ in change.stretches]
        self._gained = [0, *accumulate(gained for *_, gained in change.stretches)]
        self._old, self._new = change.before.splitlines(), change.after.splitlines()

    def _lines(self, line: int) -> tuple[int, int]:
        """The first and last of the lines that one has become."""
        above = bisect_left(self._ends, line)
        first = last = line + self._gained[above]
        for start, end, gained in self._stretches[
            above : bisect_right(self._stretches, line, key=itemgetter(0))
        ]:
            first, last = first - (line - start), last + (end - line) + gained
        return first, last

    def followed(self, finding: Finding) -> Finding:
        first, last = self._lines(finding.line)
        line, column = max(first, 1), finding.column
        if finding.differs or not finding.fixable:
            # A person will go there, so look for the code itself within the rewritten lines.
            old = self._old[finding.line - 1].decode(errors="replace")[column - 1 :]
            new = [each.decode(errors="replace") for each in self._new[line - 1 : max(last, line)]]
            matches = (
                difflib.SequenceMatcher(None, old[:80], each, autojunk=False).find_longest_match()
                for each in new
            )
            offset, match = max(
                enumerate(matches), key=lambda pair: pair[1].size - pair[1].a, default=(0, None)
            )
            line += offset
            column = max(match.b - match.a, 0) + 1 if match and first != last else column
        return replace(finding, line=line, column=column, end=(0, 0))

"""Where a finding is once its file has been rewritten."""

import difflib
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from codemods.findings import Finding
from codemods.rewrite.job import Change


def followed(findings: Iterable[Finding], changes: Iterable[Change]) -> Iterator[Finding]:
    by_path = {change.path: change for change in changes}
    for finding in findings:
        change = by_path.get(finding.path)
        yield _followed(finding, change) if change else finding


def _followed(finding: Finding, change: Change) -> Finding:
    first = last = finding.line
    for start, end, gained in change.stretches:
        if end < finding.line:
            first, last = first + gained, last + gained
        elif start <= finding.line:
            first, last = first - (finding.line - start), last + (end - finding.line) + gained
    line, column = max(first, 1), finding.column
    if finding.differs or not finding.fixable:
        # A person will go there, so look for the code itself within the rewritten lines.
        old = change.before.splitlines()[finding.line - 1].decode(errors="replace")[column - 1 :]
        new = [
            each.decode(errors="replace") for each in change.after.splitlines()[line - 1 : max(last, line)]
        ]
        matches = (
            difflib.SequenceMatcher(None, old[:80], each, autojunk=False).find_longest_match() for each in new
        )
        offset, match = max(enumerate(matches), key=lambda pair: pair[1].size - pair[1].a, default=(0, None))
        line += offset
        column = max(match.b - match.a, 0) + 1 if match and first != last else column
    return replace(finding, line=line, column=column, end=(0, 0))

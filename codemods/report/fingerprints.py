"""Identities by which a code host follows a finding from commit to commit."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import cache

from codemods.core.findings import Finding
from codemods.engine.baseline import without_line_numbers
from codemods.report.run import Run


def fingerprinted(run: Run, findings: Iterable[Finding]) -> Iterator[tuple[Finding, str]]:
    """Each is unique, and stays the same when lines move."""
    seen: dict[tuple[str, str, str], int] = {}
    path_of, wording_of = run.from_top, cache(without_line_numbers)
    for finding in findings:
        kind = (path_of(finding.path), finding.rule, wording_of(finding.message))
        seen[kind] = seen.get(kind, 0) + 1
        yield finding, hashlib.sha256(ascii((*kind, seen[kind])).encode()).hexdigest()[:32]

"""Identities by which a code host follows a finding from commit to commit."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator

from codemods.core.findings import Finding
from codemods.core.paths import shown
from codemods.engine.baseline import without_line_numbers


def fingerprinted(findings: Iterable[Finding]) -> Iterator[tuple[Finding, str]]:
    """Each is unique, and stays the same when lines move."""
    seen: Counter[tuple[str, str, str]] = Counter()
    for finding in findings:
        kind = (shown(finding.path), finding.rule, without_line_numbers(finding.message))
        seen[kind] += 1
        yield finding, hashlib.sha256(ascii((*kind, seen[kind])).encode()).hexdigest()[:32]

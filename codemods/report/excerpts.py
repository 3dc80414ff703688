"""The source that a report quotes for a finding, with no secret in it."""

import re
from typing import NamedTuple

from codemods.core.findings import Finding
from codemods.core.paths import printable
from codemods.core.secrets import masked_parts
from codemods.files.lines import SourceLines

_WIDTH = 120
_CODE = (".py", ".sql", ".hql")
_NAME = re.compile(r"[\w./-]*")


class Excerpt(NamedTuple):
    before: str
    marked: str
    after: str


def excerpt(source: SourceLines, finding: Finding) -> Excerpt | None:
    """Of a deployment file, only the very words that the finding is about."""
    lines = source.of(finding.path)
    if not 0 < finding.line <= len(lines):
        return None
    line, start = lines[finding.line - 1].replace("\t", " ").rstrip(), finding.column - 1
    is_on_one_line = finding.end[0] == finding.line
    end = finding.end[1] - 1 if is_on_one_line else len(line)
    if finding.is_discreet or not finding.path.endswith(_CODE):
        if not is_on_one_line and (name := _NAME.match(line, start)):
            end = name.end()
        left, right = start, min(end, start + _WIDTH)
    else:
        # A long line is cut so that the finding stays in view.
        left = max(len(line) - len(line.lstrip()), start - _WIDTH // 2 if len(line) > _WIDTH else 0)
        right = left + _WIDTH
    cuts = (min(left, start), start, max(start, min(end, right)), max(start, right))
    found = Excerpt(*map(printable, masked_parts(line, cuts)))
    return found if any(found) else None

"""One finding for all the places that have one cause.

A rule yields a finding for each place, so that an ignore comment can take one out. They are merged last.
"""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from codemods.core.findings import Finding
from codemods.core.grouping import grouped
from codemods.core.spans import Site, Span
from codemods.core.spelling import first_of
from codemods.model.project import Project

_NAMED_AT_MOST = 12


class _Part(NamedTuple):
    cause: Hashable
    subject: str


def part_of(project: Project, cause: Hashable, found: Finding, subject: str = "") -> Finding:
    """Note that a finding has this cause. `subject` tells it from the others, where its message would."""
    project.shared(_parts)[_identity(found)] = _Part(cause, subject)
    return found


def merged(project: Project, findings: Iterable[Finding]) -> list[Finding]:
    """The findings, with the first of those that stay open for one cause in place of them all."""
    parts = project.shared(_parts)

    def cause_of(found: Finding) -> Hashable:
        part = None if found.fixable else parts.get(_identity(found))
        return part and (found.rule, found.is_advice, part.cause)

    groups = grouped(findings, cause_of)
    return groups.pop(None, []) + [
        _as_one(project, sorted(group, key=_identity)) for group in groups.values()
    ]


def _parts(project: Project) -> dict[tuple[str, int, int, str], _Part]:
    return {}


def _identity(found: Finding) -> tuple[str, int, int, str]:
    return found.path, found.line, found.column, found.message


def _as_one(project: Project, group: list[Finding]) -> Finding:
    first = group[0]

    def named(found: Finding) -> str:
        place = project.where(Site(found.path, Span(found.line, 0, found.line, 0)), first.path)
        subject = project.shared(_parts)[_identity(found)].subject
        return f"{subject} at {place}" if subject and found.message != first.message else place

    others = list(dict.fromkeys(map(named, group)))[1:]
    also = f" The same goes for {first_of(others, _NAMED_AT_MOST)}." if others else ""
    dags = tuple(sorted({name for each in group for name in each.dags}))
    return replace(first, message=first.message + also, dags=dags, parts=tuple(group) if others else ())

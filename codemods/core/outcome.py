"""The result of a run on one project. `check`, `diff` and `fix` are three views of it."""

from typing import NamedTuple

from msgspec import Struct

from codemods.core.findings import Finding, Problem


class Stretch(NamedTuple):
    """Lines that a rewrite replaced."""

    first: int
    last: int
    gained: int


class DagEntry(NamedTuple):
    name: str
    file: str


class ChecklistItem(NamedTuple):
    """Something to see to at cut-over, which depends on how the site is operated."""

    text: str
    dags: tuple[str, ...]  # those that it concerns, if it does not concern the whole site


class Change(Struct, frozen=True):
    path: str
    before: bytes
    after: bytes
    stretches: tuple[Stretch, ...] = ()


class SiteSetting(Struct, frozen=True):
    name: str
    value: str
    path: str = ""  # the file that sets it, if one does
    line: int = 0
    from_option: bool = False
    disputed: bool = False  # the repository's files disagree, or leave it to something outside


class Outcome(Struct, frozen=True):
    root: str
    target: str
    rules: tuple[str, ...]  # those that ran
    file_count: int  # named Python files
    findings: tuple[Finding, ...]  # sorted by place
    problems: tuple[Problem, ...]
    site_settings: tuple[SiteSetting, ...]  # those that mattered
    notes: tuple[str, ...]
    checklist: tuple[ChecklistItem, ...]
    dags: tuple[DagEntry, ...]
    changes: tuple[Change, ...] = ()  # only if the rewrites were carried out
    together: tuple[tuple[str, ...], ...] = ()  # files that must be written together or not at all

    @property
    def fixable(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.fixable]

    @property
    def manual(self) -> list[Finding]:
        """What is left for a person."""
        return [finding for finding in self.findings if not finding.fixable and not finding.is_advice]


class Graph(NamedTuple):
    tasks: dict[str, str]  # for each id, its role or unusual trigger rule, else ""
    edges: list[tuple[str, str]]


class SurveyedDag(NamedTuple):
    name: str
    file: str
    uses: set[str]  # its file, and each file of the project that this leads to by imports
    graphs: tuple[Graph, Graph] | None  # before and after `fix`, if they differ

"""The result of a run on one project. `check`, `diff` and `fix` are three views of it."""

from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from codemods.core.findings import Finding, Problem

State = Literal["person", "fix", "ready"]  # what a DAG still needs
STATES: tuple[State, ...] = ("person", "fix", "ready")  # the worst first


class Stretch(NamedTuple):
    """Lines that a rewrite replaced."""

    first: int
    last: int
    gained: int


class DagEntry(NamedTuple):
    name: str
    file: str
    state: State = "ready"


class Unnamed(NamedTuple):
    """Work that a DAG waits for, in a file that the run was not asked about."""

    path: str
    state: State
    reach: int


class RuleText(NamedTuple):
    name: str
    summary: str
    explanation: str


class Diff(NamedTuple):
    """A change as a report may show it."""

    path: str
    hunks: str  # with secrets masked. Empty for a deployment file
    reach: int


class Graph(NamedTuple):
    tasks: dict[str, str]  # for each id, its role or unusual trigger rule, else ""
    edges: list[tuple[str, str]]


class Rewiring(NamedTuple):
    dag: int  # index into the outcome's DAGs
    before: Graph
    after: Graph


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
    dags: tuple[DagEntry, ...]  # those in named files, and any other that a finding blocks
    reaches: tuple[tuple[int, ...], ...]  # sets of DAGs, by their index. The first is empty
    unnamed: tuple[Unnamed, ...]
    skipped: tuple[Problem, ...]  # files that do not parse, and that no DAG needs
    rule_texts: tuple[RuleText, ...]  # of the rules with findings, so that no report has to load one
    dag_files: tuple[str, ...]  # all that build or import a DAG
    changes: tuple[Change, ...] = ()  # only if the rewrites were carried out
    together: tuple[tuple[str, ...], ...] = ()  # files that must be written together or not at all
    diffs: tuple[Diff, ...] = ()  # only for the HTML report, as is the next
    rewirings: tuple[Rewiring, ...] = ()

    @property
    def fixable(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.fixable]

    @property
    def manual(self) -> list[Finding]:
        """What is left for a person."""
        return [finding for finding in self.findings if not finding.fixable and not finding.is_advice]

    def blocked_by(self, finding: Finding) -> tuple[int, ...]:
        return () if finding.is_advice else self.reaches[finding.reach]

    def with_states(self, is_fixed: bool) -> "Outcome":
        """Each DAG takes the state of the worst that it waits for."""
        waits = {(each.state, each.reach) for each in self.unnamed}
        waits |= {("person", each.reach) for each in self.manual}
        waits |= {("person", each.reach) for each in self.problems}
        waits |= {("fix", each.reach) for each in (() if is_fixed else self.fixable)}
        worst_last = sorted(waits, key=lambda wait: -STATES.index(wait[0]))
        states = {dag: state for state, reach in worst_last for dag in self.reaches[reach]}
        dags = (DagEntry(dag.name, dag.file, states.get(n, "ready")) for n, dag in enumerate(self.dags))
        return replace(self, dags=tuple(dags))

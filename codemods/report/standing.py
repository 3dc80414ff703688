"""Where a migration stands, over all the projects of a run: the DAGs, and what holds them up."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from codemods.core.findings import Finding, Problem
from codemods.core.grouping import grouped
from codemods.core.outcome import STATES, ChecklistItem, DagEntry, Outcome, State
from codemods.report.run import SEVERITIES, Run

ERROR = "error"  # in place of a rule's name, for a file that could not be handled
_STOP_AN_IMPORT = (ERROR, "imports", "subdag")


class Cause(NamedTuple):
    """Work for a person that reads the same wherever it is."""

    findings: list[Finding]  # the one that blocks the most first
    dags: set[int]

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def places(self) -> list[Finding]:
        return [place for finding in self.findings for place in finding.places]

    def urgency(self) -> tuple[int, int, bool, int]:
        """By the DAGs that it blocks. Among equals, what keeps them from loading, then the least work."""
        loads = self.first.rule not in _STOP_AN_IMPORT
        return -len(self.dags), SEVERITIES.index(self.first.severity), loads, len(self.places)


class Standing:
    def __init__(self, run: Run) -> None:
        self._run = run
        # Two settings files of one repository may both answer for a DAG.
        entries = (dag for outcome in run.outcomes for dag in outcome.dags)
        best_first = sorted(entries, key=lambda dag: -STATES.index(dag.state))
        self.dags: list[DagEntry] = sorted({dag[:2]: dag for dag in best_first}.values())
        self.counts: Counter[State] = Counter(dag.state for dag in self.dags)

    @cached_property
    def _numbers(self) -> dict[tuple[str, str], int]:
        return {(dag.name, dag.file): number for number, dag in enumerate(self.dags)}

    def numbers(self, outcome: Outcome) -> list[int]:
        """For each DAG of an outcome, its index here."""
        return [self._numbers[dag.name, dag.file] for dag in outcome.dags]

    @cached_property
    def causes(self) -> list[Cause]:
        causes: dict[tuple[str, str, str], Cause] = {}
        for finding, dags in sorted(self._blocking(), key=lambda pair: -len(pair[1])):
            wording = finding.places[0].message  # without any list of the other places
            cause = causes.setdefault((finding.rule, finding.severity, wording), Cause([], set()))
            cause.findings.append(finding)
            cause.dags.update(dags)
        return sorted(causes.values(), key=Cause.urgency)

    def _blocking(self) -> Iterator[tuple[Finding, list[int]]]:
        for outcome in self._run.outcomes:
            numbers = self.numbers(outcome)
            for finding in (*map(as_finding, outcome.problems), *outcome.manual):
                yield finding, [numbers[dag] for dag in outcome.blocked_by(finding)]

    @property
    def questions(self) -> list[Cause]:
        return [cause for cause in self.causes if cause.first.question]

    @cached_property
    def differences(self) -> list[list[Finding]]:
        """What `fix` changes on purpose, each with all the places where it does."""
        differing = (finding for finding in self._run.fixable if finding.differs)
        return list(grouped(differing, lambda finding: (finding.rule, finding.differs)).values())

    @cached_property
    def gains(self) -> dict[str, list[int]]:
        """Code that `fix` writes and that the team must know of, with the DAGs that get it."""
        found: dict[str, set[int]] = {}
        for outcome in self._run.outcomes:
            numbers = self.numbers(outcome)
            for finding in (each for each in outcome.findings if each.gains):
                dags = (numbers[dag] for dag in outcome.reaches[finding.reach])
                found.setdefault(finding.gains, set()).update(dags)
        return {code: sorted(dags) for code, dags in found.items() if dags}

    @cached_property
    def checklist(self) -> list[ChecklistItem]:
        items = grouped((item for each in self._run.news for item in each.checklist), lambda item: item.text)
        return [
            ChecklistItem(text, tuple(sorted({name for item in alike for name in item.dags})))
            for text, alike in items.items()
        ]


def as_finding(problem: Problem) -> Finding:
    return Finding(problem.path, problem.line, 1, "breaks", problem.cause, rule=ERROR, reach=problem.reach)

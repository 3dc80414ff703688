"""Keeping the evidence that code was written for Airflow 2, for as long as a finding depends on it.

Moving an import or renaming an argument makes a DAG look as if it had been written for Airflow 3. Where that
would hide an open finding, a TODO comment takes over: above the DAG if its file can be written, and else in
one file for the whole project. Moving the pin of Airflow hides all of them, so the pin stays where no file
can take that comment.
"""

from collections.abc import Iterator, Set

from msgspec.structs import replace

from codemods import rules
from codemods.airflow.moves import home
from codemods.core.edits import AddLines, Amend, Edit, MoveImport, Remove, Use
from codemods.core.findings import LAST_TURN, Finding, finding
from codemods.core.grouping import grouped
from codemods.core.spans import Site
from codemods.model.project import Project
from codemods.model.reminders import ELSEWHERE, MARKER, QUESTION
from codemods.rules.shared.era import Era, is_airflow2, statement_of

_REMINDERS = {
    "arguments": "max_active_tasks now limits each run; check it, then delete this.",
    "schedule": "settle dates and catchup as `airflow-codemods check` says, then delete this.",
}
_OF_THE_PROJECT = "other files are still Airflow 2's. `airflow-codemods fix` on them removes this."
_PIN_IS_EVIDENCE = "The pin shows that the DAGs are still Airflow 2's, so name them too."
_UNANSWERED = "say whether this project is Airflow 2's, as `airflow-codemods check` asks."


def rules_that_need_it() -> list[rules.Rule]:
    """Those with a reminder first."""
    needing = (rule for rule in map(rules.load, rules.names()) if rule.needs_evidence)
    return sorted(needing, key=lambda rule: rule.name not in _REMINDERS)


def in_place_of(project: Project, rule: str) -> Iterator[Finding]:
    """For a rule that has failed, and so may have had a finding for any DAG of Airflow 2."""
    for dag in project.dags:
        if is_airflow2(project, dag, rule):
            yield replace(finding(dag.fact.site, "changes", "", evidence=statement_of(dag)), rule=rule)


def keep(
    project: Project, findings: list[Finding], others: list[Finding], writable: Set[str]
) -> list[Finding]:
    """Add the TODO comments that this run makes necessary, and remove those that it settles."""
    upkeep = _Upkeep(project, findings, others, writable)
    made = [*upkeep.above_dags(), *upkeep.for_the_project()]
    if upkeep.is_unguarded and upkeep.moves_pins:
        held = (_held_back(each) if _moves_a_pin(each) else each for each in findings)
        return keep(project, list(held), others, writable)
    return [
        each for each in findings if each.rule != "todo" or (each.path, each.line) not in upkeep.explained
    ] + made


def _moves_a_pin(found: Finding) -> bool:
    return found.fixable and found.turn == LAST_TURN


def _held_back(pin: Finding) -> Finding:
    return replace(pin.without_fix(), message=f"{pin.message} {_PIN_IS_EVIDENCE}")


class _Upkeep:
    def __init__(
        self, project: Project, findings: list[Finding], others: list[Finding], writable: Set[str]
    ) -> None:
        self._project, self._era, self._writable = project, project.shared(Era), writable
        self._dependent = [each for each in (*findings, *others) if each.evidence]
        edits = {edit for each in findings if each.path in writable for edit in each.edits}
        self._edited = {edit.path for edit in edits if not isinstance(edit, Amend)}
        self._on_sdk = self._era.on_sdk | {edit.path for edit in edits if _imports_sdk(edit, project.target)}
        self._dags = grouped(project.dags, statement_of)
        self._dag_files = {dag.file for dag in project.dags}
        self._unguarded: list[Finding] = []  # open, with no comment of their own
        self._has_comments = False
        moved = (each.path for each in findings if _moves_a_pin(each) and each.path in writable)
        self.moves_pins = {project.pins.site_of(path) for path in moved}
        self.is_unguarded = False  # a comment is needed, and no file can take it
        self.explained: set[tuple[str, int]] = set()  # comments that are ours to report

    def _majors(self, path: str) -> set[int]:
        """Those that the pins insist on after this run."""
        return {3} if self._project.pins.site_of(path) in self.moves_pins else self._project.pins.majors(path)

    def _is_open(self, found: Finding) -> bool:
        return not found.fixable or found.path not in self._writable

    def above_dags(self) -> Iterator[Finding]:
        decided = (each for each in self._dependent if each.question != QUESTION)
        groups = grouped(decided, lambda each: (each.evidence, each.rule))
        commented = (each for each in self._dags if self._project.files[each.path].comments)
        groups = {(statement, rule): [] for statement in commented for rule in _REMINDERS} | groups
        for (statement, rule), group in sorted(groups.items(), key=lambda pair: pair[0][1]):
            assert statement
            comment = self._era.reminders.above(statement, rule)
            still_open = list(filter(self._is_open, group))
            files = {statement.path, *(dag.file for dag in self._dags.get(statement, ()))}
            is_on_sdk = files & self._on_sdk
            if comment:
                self._has_comments |= bool(still_open)
                yield from self._existing(Site(statement.path, comment.span), rule, bool(still_open))
            elif still_open and rule in _REMINDERS and statement.path in self._writable and is_on_sdk:
                self._has_comments = True
                yield self._adding(statement, rule, f"{rule}: {_REMINDERS[rule]}")
            else:
                self._unguarded += still_open

    def for_the_project(self) -> Iterator[Finding]:
        for rule in (each.name for each in rules_that_need_it()):
            at_risk = [each for each in self._unguarded if each.rule == rule and self._may_be_hidden(each)]
            is_relied_on = any(each.rule == rule for each in self._unguarded)
            yield from self._one_comment(rule + ELSEWHERE, rule, _OF_THE_PROJECT, at_risk, is_relied_on)
        asked = [each for each in self._dependent if each.question == QUESTION]
        # A pin of Airflow 2 keeps the question open by itself.
        at_risk = [each for each in asked if self._majors(each.path) != {2}]
        yield from self._one_comment(QUESTION, "schedule", _UNANSWERED, at_risk, bool(asked))

    def _may_be_hidden(self, found: Finding) -> bool:
        """Whether a later run could take the DAGs of an open finding for Airflow 3's, or be in doubt."""
        assert found.evidence
        dags = self._dags.get(found.evidence) or self._project.dags
        majors, files = self._majors(found.path), {dag.file for dag in dags}
        if 3 not in majors and not self._on_sdk:
            return False
        if 3 in majors or not files.isdisjoint(self._on_sdk | self._edited):
            return True
        is_wrapping = any(each.rule == "schedule" and not self._is_open(each) for each in self._dependent)
        is_underway = self._has_comments or is_wrapping or self._era.is_underway
        # A helper's rewrite can remove what shows that its DAGs need Airflow 2.
        stays_on_2 = files <= self._era.only_on_2 and self._edited <= self._dag_files
        return not (majors or is_underway or stays_on_2)

    def _one_comment(
        self, topic: str, rule: str, text: str, at_risk: list[Finding], is_open: bool
    ) -> Iterator[Finding]:
        existing = list(self._era.reminders.anywhere(topic))
        for site in existing:
            yield from self._existing(site, rule, is_open)
        if at_risk and not existing:
            statements = sorted(
                each.evidence for each in at_risk if each.evidence in self._dags and each.evidence
            )
            paths = self._edited or {path for path in self._writable if path.endswith(".py")}
            files = (self._project.files[path] for path in sorted(paths, key=self._in_turn))
            tops = [
                Site(file.path, each.statement)
                for file in files
                for each in file.imports[:1]
                if not each.statement.column
            ]
            if (self._edited or self.moves_pins) and (
                places := [each for each in (*statements, *tops) if each.path in self._writable]
            ):
                yield self._adding(places[0], rule, f"{topic}: {text}")
            else:
                self.is_unguarded = True

    def _in_turn(self, path: str) -> tuple[bool, str]:
        """Of files that share a rewrite, those with DAGs are written first."""
        return path not in self._dag_files, path

    def _existing(self, comment: Site, rule: str, is_open: bool) -> Iterator[Finding]:
        if rule in self._project.rules:
            self.explained.add((comment.path, comment.span.line))
            if not is_open:
                made = finding(
                    comment, "modernize", "This TODO is settled.", Remove(comment.path, comment.span)
                )
                yield replace(made, rule=rule, turn=2)

    def _adding(self, statement: Site, rule: str, text: str) -> Finding:
        todo = AddLines(statement.path, statement.span, ((f"# {MARKER} {text}",),), order=-9)
        made = finding(statement, "modernize", f"A TODO will keep the open {rule} finding in view.", todo)
        owner = min(self._project.rules, key=lambda name: (name != rule, name != "imports", name))
        return replace(made, rule=owner, turn=-2)


def _imports_sdk(edit: Edit, target: str) -> bool:
    if isinstance(edit, MoveImport):
        return (edit.dotted or "").startswith("airflow.sdk")
    codes = (*getattr(edit, "lines", ()), *(getattr(edit, name, ()) for name in ("code", "before", "after")))
    uses = (piece for code in codes if isinstance(code, tuple) for piece in code if isinstance(piece, Use))
    return any(home(use.dotted, target).startswith("airflow.sdk") for use in uses)

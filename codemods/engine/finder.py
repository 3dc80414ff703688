"""Running the rules on a project."""

import os
from collections.abc import Iterable, Iterator, Set

from msgspec.structs import replace

from codemods.core.edits import DropItem, NameItem
from codemods.core.findings import Finding, Problem, without_fixes_in
from codemods.core.grouping import grouped
from codemods.engine import evidence
from codemods.engine.suppress import Suppressions
from codemods.files.source import own_fault
from codemods.model.project import Project
from codemods.rules import Rule, load
from codemods.rules.shared import causes, questions

_DISPUTED = "The DAGs that share this code need different rewrites, so change it by hand."


class Finder:
    def __init__(self, project: Project, rules: list[Rule]) -> None:
        self._project, self._suppressions = project, Suppressions(project, project.named)
        self.failures: list[Problem] = []
        self._by_rule = {rule.name: self._run(rule) for rule in rules}
        found = dict.fromkeys(each for rule in rules for each in self._kept(rule) or ())
        self._agreed = list(_agreed(found))
        self._found = self._suppressions.apply(_within_named(project, each) for each in self._agreed)
        self._unreported = self._suppressions.apply(self._resting_on_evidence())

    def _run(self, rule: Rule) -> list[Finding] | None:
        try:
            return [replace(each, rule=rule.name) for each in rule.find(self._project)]
        except Exception as error:
            self._fail(rule, own_fault(error))
            return None

    def _kept(self, rule: Rule) -> list[Finding] | None:
        """Its findings, unless it has failed, or a rule that it depends on has."""
        needed = (name for name in rule.depends_on if name in self._by_rule)
        lost = [name for name in needed if self._kept(load(name)) is None]
        if lost and self._by_rule[rule.name] is not None:
            self._by_rule[rule.name] = None
            self._fail(rule, f"it depends on {lost[0]}")
        return self._by_rule[rule.name]

    def _fail(self, rule: Rule, cause: str) -> None:
        self.failures.append(Problem(self._project.root, f"the {rule.name} rule did not run: {cause}"))

    def _resting_on_evidence(self) -> list[Finding]:
        """The findings that this run does not report, but whose evidence it could remove."""
        project, found = self._project, list[Finding]()
        notes, consulted = dict(project.notes), dict(project.old_site.consulted)
        checklist = {text: set(dags) for text, dags in project.checklist.items()}
        for rule in evidence.rules_that_need_it():
            own = self._by_rule[rule.name] if rule.name in project.rules else self._run(rule)
            if own is None:
                found += evidence.in_place_of(project, rule.name)
            elif rule.name not in project.rules:
                found += (each.without_fix() for each in own if each.evidence)
        project.notes, project.checklist, project.old_site.consulted = notes, checklist, consulted
        return found

    def findings(self, stuck: Set[str] = frozenset()) -> list[Finding]:
        """Those in the files that were named, if the files in `stuck` cannot be rewritten."""
        project, suppressions = self._project, self._suppressions
        kept = evidence.keep(
            project, without_fixes_in(stuck, self._found), self._unreported, project.named - stuck
        )
        findings = without_fixes_in(stuck, suppressions.apply(kept)) + suppressions.stale()
        return causes.merged(
            project, questions.merged([each for each in findings if each.path in project.named])
        )

    def outside(self) -> list[Finding]:
        """Those in the files that were not named, as a run that named them too would fix them or not."""
        unnamed = [each for each in self._agreed if each.path not in self._project.named]
        return Suppressions(self._project, self._project.files).apply(unnamed) if unnamed else []


def _agreed(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Code that several DAGs share is rewritten only if that suits them all."""
    for group in grouped(findings, lambda each: (each.rule, each.path, each.line, each.column)).values():
        if len(group) == 1:
            yield from group
            continue
        declined = [each.message for each in group if not each.fixable]
        edits = [edit for each in group for edit in each.edits]
        dropped = {(edit.holder, edit.index) for edit in edits if isinstance(edit, DropItem)}
        if any(isinstance(edit, NameItem) and (edit.holder, edit.index) in dropped for edit in edits):
            yield replace(group[0].without_fix(), message=f"{group[0].message} {_DISPUTED}")
        else:
            # A finding that declines a rewrite says the same first, and then why.
            for each in group:
                if not (each.fixable and any(said.startswith(each.message) for said in declined)):
                    yield each


def _within_named(project: Project, finding: Finding) -> Finding:
    """A fix lands whole or not at all, and only in files that were named."""
    others = {edit.path for edit in finding.edits} - project.named
    if not others:
        return finding
    listed = ", ".join(sorted(os.path.relpath(path, project.root) for path in others))
    message = f"{finding.message} The rewrite also changes {listed}: name that too."
    return replace(finding.without_fix(), message=message)

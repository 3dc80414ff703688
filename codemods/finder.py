"""Running the rules on a project."""

import os

from msgspec.structs import replace

from codemods.findings import Finding
from codemods.model.project import Project
from codemods.rules import Rule, _evidence
from codemods.suppress import Suppressions


def find(project: Project, rules: list[Rule]) -> list[Finding]:
    """The findings in the files that were named."""
    found = dict.fromkeys(
        replace(finding, rule=rule.name) for rule in rules for finding in rule.find(project)
    )
    suppressions = Suppressions(project)
    wanted = suppressions.apply(_within_named(project, finding) for finding in found)
    findings = suppressions.apply(_evidence.keep(project, wanted)) + suppressions.stale()
    return [finding for finding in findings if finding.path in project.named]


def _within_named(project: Project, finding: Finding) -> Finding:
    """A fix lands whole or not at all, and only in files that were named."""
    others = {edit.path for edit in finding.edits} - project.named
    if not others:
        return finding
    listed = ", ".join(sorted(os.path.relpath(path, project.root) for path in others))
    message = f"{finding.message} The rewrite also changes {listed}: name that too."
    return replace(finding.without_fix(), message=message)

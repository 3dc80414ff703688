"""The flow of a run: find files, read facts, link, run the rules, rewrite."""

import os
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from codemods import rules
from codemods.facts.gather import gather
from codemods.files.discover import Tree
from codemods.findings import Finding, Problem
from codemods.model.project import Project, grouped
from codemods.outcome import Outcome
from codemods.report.progress import with_progress
from codemods.rewrite.edits import Edit
from codemods.rewrite.job import Change, Job
from codemods.rules import _evidence
from codemods.settings import Settings
from codemods.suppress import Suppressions
from codemods.workers import spread


def run(
    tree: Tree, settings: Settings, rewrite: bool, jobs: int | None = None, cache: bool = True
) -> Outcome:
    """Analyse a project. With `rewrite`, also work out each file's new content; nothing is written."""
    chosen = rules.selected(settings.select, settings.extend_select, settings.ignore)
    project = Project(tree, gather(tree, jobs, cache), settings, frozenset(rule.name for rule in chosen))
    findings = _find(project, chosen)
    problems = [
        Problem(path, *file.problem)
        for path, file in project.files.items()
        if file.problem and path in tree.named
    ]
    changes: list[Change] = []
    if rewrite:
        changes, refused = _rewrite(project, findings, jobs)
        problems += refused
        findings = without_fixes_in({problem.path for problem in refused}, findings)
    touched = ({edit.path for edit in finding.edits} for finding in findings)
    return Outcome(
        root=tree.root,
        target=project.target,
        rules=tuple(sorted(project.rules)),
        file_count=sum(path.endswith(".py") for path in tree.named),
        findings=tuple(sorted(replace(finding, edits=(), evidence=None) for finding in findings)),
        problems=tuple(sorted([*tree.problems, *problems])),
        site_settings=tuple(project.old_site.consulted.values()),
        notes=tuple(project.notes),
        dags=tuple(sorted({(dag.name, dag.file) for dag in project.dags if dag.file in tree.named})),
        changes=tuple(changes),
        together=tuple(sorted({tuple(sorted(paths)) for paths in touched if len(paths) > 1})),
    )


def _find(project: Project, chosen: list[rules.Rule]) -> list[Finding]:
    named = project.named
    found = dict.fromkeys(
        replace(finding, rule=rule.name) for rule in chosen for finding in rule.find(project)
    )
    suppressions = Suppressions(project)
    wanted = suppressions.apply(_within(finding, named, project.root) for finding in found)
    findings = suppressions.apply(_evidence.keep(project, wanted)) + suppressions.stale()
    return [finding for finding in findings if finding.path in named]


def _within(finding: Finding, named: frozenset[str], root: str) -> Finding:
    """A fix lands whole or not at all, and only in files that were named."""
    others = sorted(os.path.relpath(path, root) for path in {edit.path for edit in finding.edits} - named)
    if not others:
        return finding
    message = f"{finding.message} The rewrite also changes {', '.join(others)}: name that too."
    return replace(finding, message=message, fixable=False, edits=(), differs="")


def without_fixes_in(paths: set[str], findings: Iterable[Finding]) -> list[Finding]:
    return [
        replace(finding, fixable=False, edits=(), differs="")
        if finding.path in paths or any(edit.path in paths for edit in finding.edits)
        else finding
        for finding in findings
    ]


def _rewrite(
    project: Project, findings: list[Finding], jobs: int | None
) -> tuple[list[Change], list[Problem]]:
    """Rewrite every file. When the guard refuses one, the files that share a fix with it are done again."""
    done: dict[str, tuple[Job, Change]] = {}
    refused: list[Problem] = []
    while True:
        edits = ((finding.rule, edit) for finding in findings for edit in finding.edits)
        wanted = [
            _job(project, path, pairs)
            for path, pairs in sorted(grouped(edits, lambda pair: pair[1].path).items())
        ]
        pending = [job for job in wanted if job.path not in done or done[job.path][0] != job]
        known = len(refused)
        results = with_progress("Rewriting", spread(_rewrite_files, pending, jobs, _crashed), len(pending))
        for job, result in zip(pending, results, strict=True):
            if isinstance(result, Problem):
                refused.append(result)
            else:
                done[job.path] = (job, result)
        if len(refused) == known:
            changes = (done[job.path][1] for job in wanted)
            return [change for change in changes if change.before != change.after], refused
        findings = without_fixes_in({problem.path for problem in refused}, findings)


def _job(project: Project, path: str, edits: list[tuple[str, Edit]]) -> Job:
    file = project.files[path]
    scopes = sorted(
        (each for each in file.definitions.values() if each.kind != "variable"),
        key=lambda each: (each.kind != "module", each.span),
    )
    exported = (
        i
        for i, each in enumerate(file.imports)
        if not each.scope and project.symbols.is_exported(path, each.local)
    )
    by_rule = {
        rule: [edit for _, edit in pairs] for rule, pairs in grouped(edits, lambda pair: pair[0]).items()
    }
    return Job(path, file.digest, project.target, file.imports, tuple(scopes), tuple(exported), by_rule)


def _rewrite_files(jobs: Sequence[Job]) -> list[Change | Problem]:
    if not jobs:
        return []
    from codemods.rewrite.file import rewrite  # libcst takes a while to import, and `check` never needs it

    return [rewrite(job) for job in jobs]


def _crashed(job: Job) -> Change | Problem:
    return Problem(job.path, "left as it was, because the process that was rewriting it died")

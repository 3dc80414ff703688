"""Rewriting all of a project's files, in parallel."""

from collections.abc import Callable, Sequence, Set

import msgspec

from codemods.core.edits import Edit
from codemods.core.findings import Finding, Problem
from codemods.core.outcome import Change
from codemods.engine.progress import with_progress
from codemods.engine.workers import spread, workers_for
from codemods.facts.file import FileFacts
from codemods.files.write import unwritable
from codemods.model.project import Project
from codemods.rewrite.job import Job, ScopeNames


def rewrite_all(
    project: Project, find: Callable[[Set[str]], list[Finding]], jobs: int | None, will_write: bool
) -> tuple[list[Finding], list[Change], list[Problem]]:
    """When a file is refused, the others are done again with the findings that `find` gives without it."""
    done: dict[bytes, Change] = {}
    refused: list[Problem] = []
    while True:
        findings, known = find({problem.path for problem in refused}), len(refused)
        by_file = _edits_by_file(findings)
        refused += filter(None, map(unwritable, by_file)) if will_write else ()
        if len(refused) > known:
            continue
        wanted = [_job(project, path, edits) for path, edits in sorted(by_file.items())]
        pending = [job for job in wanted if job not in done]
        rewritten = spread(_rewrite_files, pending, workers_for(len(pending), jobs), _crashed)
        results = with_progress("Rewriting", rewritten, len(pending))
        for job, result in zip(pending, results, strict=True):
            if isinstance(result, Problem):
                refused.append(result)
            else:
                done[job] = result
        if len(refused) == known:
            changes = (done[job] for job in wanted)
            return findings, [each for each in changes if each.before != each.after], refused


def _edits_by_file(findings: list[Finding]) -> dict[str, dict[str, list[Edit]]]:
    found: dict[str, dict[str, list[Edit]]] = {}
    # Findings that must land together carry the same edits.
    for rule, edit in dict.fromkeys((finding.rule, edit) for finding in findings for edit in finding.edits):
        found.setdefault(edit.path, {}).setdefault(rule, []).append(edit)
    return found


def _job(project: Project, path: str, edits: dict[str, list[Edit]]) -> bytes:
    file = project.files[path]
    definitions = [each for each in file.definitions.values() if each.kind != "variable"]
    definitions.sort(key=lambda each: (each.kind != "module", each.span))
    scopes = tuple(ScopeNames(each.key, each.span, each.names, each.kind == "class") for each in definitions)
    exported = tuple(
        index
        for index, each in enumerate(file.imports)
        if not each.scope and project.symbols.is_exported(path, each.local)
    )
    return msgspec.msgpack.encode(
        Job(path, file.digest, project.target, file.imports, scopes, exported, edits, _may_hold_dags(file))
    )


def _may_hold_dags(file: FileFacts) -> bool:
    """Whether importing it builds a DAG, or calls code that could."""
    is_called = (each.calls for each in file.definitions.values() if each.kind in ("module", "variable"))
    return not file.is_test and (
        any(trace.dags and not trace.orphan_of for trace in file.traces) or any(is_called)
    )


def _decoded(job: bytes) -> Job:
    return msgspec.msgpack.decode(job, type=Job)


def _rewrite_files(jobs: Sequence[bytes]) -> list[Change | Problem]:
    from codemods.rewrite.file import rewrite  # libcst takes a while to import, and `check` never needs it

    return [rewrite(_decoded(job)) for job in jobs]


def _crashed(job: bytes) -> Change | Problem:
    return Problem(_decoded(job).path, "left as it was, because the process that was rewriting it died")

"""The flow of a run: find files, read facts, link, run the rules, rewrite, write.

The stages are imported only when the cache has no answer.
"""

import contextlib

import msgspec
from msgspec.structs import replace

from codemods.cache import Cache
from codemods.files.discover import Tree
from codemods.files.source import own_fault
from codemods.findings import Problem, without_fixes_in
from codemods.outcome import Outcome
from codemods.settings import Settings


def run(
    tree: Tree, settings: Settings, rewrite: bool, jobs: int | None = None, cache: bool = True
) -> Outcome:
    """Analyse a project. With `rewrite`, also work out each file's new content; nothing is written."""
    with contextlib.closing(Cache(tree, cache)) as store:
        question = (settings, tree.problems)
        if answer := store.result(question):
            known = msgspec.msgpack.decode(answer, type=Outcome)
            if not (rewrite and known.fixable):
                return known
        outcome = _work_out(tree, settings, rewrite, jobs, store)
        if not rewrite:
            store.keep_result(question, outcome)
        return outcome


def _work_out(tree: Tree, settings: Settings, rewrite: bool, jobs: int | None, cache: Cache) -> Outcome:
    from codemods import rules
    from codemods.facts.gather import gather
    from codemods.finder import find
    from codemods.model.project import Project
    from codemods.rewrite.batch import rewrite_all

    chosen = rules.selected(settings.select, settings.extend_select, settings.ignore)
    project = Project(tree, gather(tree, jobs, cache), settings, frozenset(rule.name for rule in chosen))
    try:
        findings, failures = find(project, chosen), []
    except Exception as error:  # rules rely on each other, so none of their findings can be trusted
        findings, failures = [], [Problem(tree.root, own_fault(error))]
    changes, refused = rewrite_all(project, findings, jobs) if rewrite else ([], [])
    findings = without_fixes_in({problem.path for problem in refused}, findings)
    named = [file for path, file in project.files.items() if path in tree.named]
    unread = [Problem(file.path, *file.problem) for file in named if file.problem]
    touched = ({edit.path for edit in finding.edits} for finding in findings)
    return Outcome(
        root=tree.root,
        target=project.target,
        rules=tuple(sorted(project.rules)),
        file_count=sum(file.path.endswith(".py") for file in named),
        findings=tuple(sorted(replace(finding, edits=(), evidence=None) for finding in findings)),
        problems=tuple(sorted([*tree.problems, *unread, *refused, *failures])),
        site_settings=tuple(project.old_site.consulted),
        notes=tuple(project.notes),
        dags=tuple(sorted({(dag.name, dag.file) for dag in project.dags if dag.file in tree.named})),
        changes=tuple(changes),
        together=tuple(sorted({tuple(sorted(paths)) for paths in touched if len(paths) > 1})),
    )


def apply(outcome: Outcome) -> Outcome:
    """Write the changes. The findings of the result point into the files as they now are."""
    from codemods.files.write import write
    from codemods.rewrite.lines import followed

    problems = write(outcome.changes, outcome.together, first={path for _, path in outcome.dags})
    failed = {problem.path for problem in problems}
    written = tuple(change for change in outcome.changes if change.path not in failed)
    return replace(
        outcome,
        findings=tuple(sorted(followed(without_fixes_in(failed, outcome.findings), written))),
        problems=tuple(sorted((*outcome.problems, *problems))),
        changes=written,
    )

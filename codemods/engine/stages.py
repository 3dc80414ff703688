"""The flow of a run: find files, read facts, link, run the rules, rewrite, write.

The stages are imported only when the cache has no answer.
"""

import contextlib
import gc
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec.structs import replace

from codemods.core.findings import Finding, Problem, without_fixes_in
from codemods.core.outcome import Change, Outcome
from codemods.core.settings import Settings
from codemods.engine.cache import Cache
from codemods.engine.workers import spread, workers_for
from codemods.files.discover import Tree
from codemods.files.source import own_fault

if TYPE_CHECKING:
    from codemods.facts.file import FileFacts

Work = tuple[Tree, Settings]  # one project
# How far a run goes: to findings, to each file's new content, or to that of the files that can be written.
# "page" ends in what the HTML report shows of the new contents, and drops them.
Depth = Literal["findings", "page", "contents", "writable contents"]


def run(tree: Tree, settings: Settings, depth: Depth, jobs: int | None = None, cache: bool = True) -> Outcome:
    """Analyse a project. Nothing is written."""
    with contextlib.closing(Cache(tree, cache)) as store:
        if known := _recalled(store, tree, settings, depth):
            return known
        outcome = _from_facts(tree, settings, depth, jobs, store)
        if depth in ("findings", "page"):
            store.keep_result(_question(tree, settings, depth), outcome)
        return outcome


def run_all(projects: Sequence[Work], depth: Depth, jobs: int | None, cache: bool) -> list[Outcome]:
    """`run` for each project. Small ones go side by side, each whole in one process."""
    if len(projects) == 1:
        return [run(*projects[0], depth, jobs, cache)]
    outcomes: dict[int, Outcome | None] = {}
    for number, (tree, settings) in enumerate(projects):
        with contextlib.closing(Cache(tree, cache)) as store:
            outcomes[number] = _recalled(store, tree, settings, depth)
    sizes = {number: _size(projects[number][0]) for number, known in outcomes.items() if not known}
    total = sum(sizes.values())
    if (workers := workers_for(total, jobs)) > 1:
        small = sorted((each for each in sizes if sizes[each] <= total / workers), key=lambda n: -sizes[n])
        work = partial(_run_alone, depth=depth, cache=cache)
        results = spread(work, [projects[each] for each in small], workers, on_crash=lambda _: None)
        outcomes.update(zip(small, results, strict=True))
    # What killed its worker is tried again too, so that one file takes the blame.
    return [known or _run_and_free(projects[n], depth, jobs, cache) for n, known in outcomes.items()]


def _size(tree: Tree) -> int:
    return sum(path.endswith(".py") for path in tree.files)


def _run_alone(projects: Sequence[Work], depth: Depth, cache: bool) -> list[Outcome | None]:
    return [_run_and_free(project, depth, 1, cache) for project in projects]


def _run_and_free(project: Work, depth: Depth, jobs: int | None, cache: bool) -> Outcome:
    gc.collect()  # the previous project's model
    return run(*project, depth, jobs, cache)


def _question(tree: Tree, settings: Settings, depth: Depth) -> object:
    """What a kept result depends on, besides the files."""
    return settings, tree.problems, depth == "page"


def _recalled(store: Cache, tree: Tree, settings: Settings, depth: Depth) -> Outcome | None:
    answer = store.result(_question(tree, settings, depth))
    known = msgspec.msgpack.decode(answer, type=Outcome) if answer else None
    return None if known and depth.endswith("contents") and known.fixable else known


def _from_facts(tree: Tree, settings: Settings, depth: Depth, jobs: int | None, store: Cache) -> Outcome:
    """Read what has changed. If no fact has, neither have the findings."""
    from codemods.engine.gather import Gathering

    gathering = Gathering(tree, jobs, store)
    if depth != "findings":
        return _work_out(tree, gathering.files(), settings, depth, jobs)
    question = _question(tree, settings, depth)
    if answer := store.result(question, gathering.marks()):
        return msgspec.msgpack.decode(answer, type=Outcome)
    outcome = _work_out(tree, gathering.files(), settings, depth, jobs)
    store.keep_result(question, outcome, gathering.marks())
    return outcome


def _work_out(
    tree: Tree, files: "dict[str, FileFacts]", settings: Settings, depth: Depth, jobs: int | None
) -> Outcome:
    from codemods import rules
    from codemods.engine.batch import rewrite_all
    from codemods.engine.conclusion import conclude
    from codemods.engine.finder import Finder
    from codemods.model.project import Project

    chosen = rules.selected(settings.select, settings.extend_select, settings.ignore)
    project = Project(tree, files, settings, frozenset(rule.name for rule in chosen))
    outside: list[Finding] = []
    try:
        finder, changes, failures = Finder(project, chosen), list[Change](), list[Problem]()
        if depth == "findings":
            findings = finder.findings()
        else:
            findings, changes, failures = rewrite_all(
                project, finder.findings, jobs, depth == "writable contents"
            )
        failures += finder.failures
        outside = finder.outside()
    except Exception as error:  # in what all rules share
        findings, changes, failures = [], [], [Problem(tree.root, own_fault(error))]
    return conclude(
        tree, project, findings, outside, changes, failures, is_for_page=depth == "page", jobs=jobs
    )


def apply(outcome: Outcome) -> Outcome:
    """Write the changes. The findings of the result point into the files as they now are."""
    from codemods.engine.relocation import followed
    from codemods.files.write import write

    turns: dict[str, int] = {}
    for each in sorted(outcome.fixable, key=lambda each: abs(each.turn)):
        turns[each.path] = each.turn
    in_turn = sorted(outcome.changes, key=lambda change: turns.get(change.path, 0))
    problems = write(in_turn, outcome.together, first=set(outcome.dag_files))
    failed = {problem.path for problem in problems}
    written = tuple(change for change in outcome.changes if change.path not in failed)
    findings = tuple(sorted(followed(without_fixes_in(failed, outcome.findings), written)))
    problems = sorted((*outcome.problems, *problems))
    outcome = replace(outcome, findings=findings, problems=tuple(problems), changes=written)
    return outcome.with_states(is_fixed=True)

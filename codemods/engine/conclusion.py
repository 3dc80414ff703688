"""Putting together the outcome of a run."""

from collections.abc import Iterator, Sequence
from operator import itemgetter

from msgspec.structs import replace

from codemods import rules
from codemods.core.findings import STALE_IGNORE, Finding, Problem
from codemods.core.outcome import Change, ChecklistItem, DagEntry, Outcome, Rewiring, RuleText, State, Unnamed
from codemods.engine.reach import Dags, Reach
from codemods.files.discover import Tree
from codemods.model.project import Project


def conclude(
    tree: Tree,
    project: Project,
    findings: Sequence[Finding],
    outside: Sequence[Finding],
    changes: Sequence[Change],
    failures: Sequence[Problem],
    is_for_page: bool,
    jobs: int | None,
) -> Outcome:
    """`outside` holds the findings in files that were not named."""
    reach = Reach(tree, project)
    named = [file for path, file in project.files.items() if path in tree.named]
    unread = [file.problem for file in named if file.problem]
    skipped = list(filter(reach.is_beside_the_point, unread))
    problems = [*tree.problems, *(each for each in unread if each not in skipped), *failures]
    concerned = [(each, reach.of_finding(each)) for each in findings]
    blocked = {dags for each, dags in concerned if not each.is_advice} | set(map(reach.of_problem, problems))
    listed = {dag for dag in reach.dags if dag[1] in tree.named}.union(*blocked)
    numbers = {dag: number for number, dag in enumerate(sorted(listed))}
    reaches: dict[tuple[int, ...], int] = {(): 0}
    indexes: dict[Dags, int] = {}

    def index(dags: Dags) -> int:
        if dags not in indexes:
            numbered = tuple(sorted(numbers[dag] for dag in dags if dag in numbers))
            indexes[dags] = reaches.setdefault(numbered, len(reaches))
        return indexes[dags]

    def parts_of(finding: Finding) -> tuple[Finding, ...]:
        return tuple(replace(_stripped(each), reach=index(reach.of_finding(each))) for each in finding.parts)

    # The order of the indexes must not depend on that in which the rules gave their findings.
    plain = sorted(((_stripped(each), each, dags) for each, dags in concerned), key=itemgetter(0))
    unnamed = sorted(
        {(path, state, tuple(sorted(dags))) for path, state, dags in _waits(project, reach, outside)}
    )
    touched = ({edit.path for edit in finding.edits} for finding in findings)
    outcome = Outcome(
        root=tree.root,
        target=project.target,
        rules=tuple(sorted(project.rules)),
        file_count=sum(file.path.endswith(".py") for file in named),
        findings=tuple(replace(bare, reach=index(dags), parts=parts_of(each)) for bare, each, dags in plain),
        problems=tuple(replace(each, reach=index(reach.of_problem(each))) for each in sorted(problems)),
        site_settings=tuple(project.old_site.consulted),
        notes=tuple(project.notes),
        checklist=tuple(ChecklistItem(text, tuple(sorted(dags))) for text, dags in project.checklist.items()),
        dags=tuple(DagEntry(*dag) for dag in numbers),
        reaches=(),
        unnamed=tuple(
            Unnamed(path, state, at) for path, state, dags in unnamed if (at := index(frozenset(dags)))
        ),
        skipped=tuple(sorted(skipped)),
        rule_texts=tuple(map(_rule_text, sorted({each.rule for each in findings}))),
        dag_files=tuple(sorted({dag.file for dag in project.dags if dag.file in tree.named})),
        changes=tuple(changes),
        together=tuple(sorted({tuple(sorted(paths)) for paths in touched if len(paths) > 1})),
    )
    if is_for_page:
        from codemods.engine import survey

        diffs = tuple(survey.diffs(changes, concerned, reach, index))
        graphs = survey.graphs(tree, project, changes, concerned, reach, jobs)
        rewirings = tuple(Rewiring(numbers[dag], *pair) for dag, pair in graphs)
        outcome = replace(outcome, changes=(), diffs=diffs, rewirings=rewirings)
    return replace(outcome, reaches=tuple(reaches)).with_states(is_fixed=False)


def _stripped(finding: Finding) -> Finding:
    edited = {edit.path for edit in finding.edits}
    others = tuple(sorted(edited)) if edited != {finding.path} else ()
    return replace(finding, edits=(), evidence=None, parts=(), edited=others)


def _waits(project: Project, reach: Reach, outside: Sequence[Finding]) -> Iterator[tuple[str, State, Dags]]:
    """The work in files that were neither named nor excluded."""
    for each in outside:
        if each.path in reach.included and not each.is_advice:
            yield each.path, "fix" if each.fixable else "person", reach.of_finding(each)
    for path in reach.included - project.named:
        if path in project.files and project.files[path].problem:
            yield path, "person", reach.of_file(path)


def _rule_text(name: str) -> RuleText:
    if name == STALE_IGNORE:
        return RuleText(name, "Report a comment that ignores nothing.", "Delete the comment.")
    rule = rules.load(name)
    return RuleText(name, rule.summary, rule.explanation)

"""Telling Airflow 2's DAGs from Airflow 3's, and keeping the evidence while a finding is open.

Moving `DAG` to airflow.sdk makes a DAG look as if it had been written for Airflow 3. Where a finding
depends on the difference and stays open, a TODO comment takes the import's place as evidence.
"""

from msgspec.structs import replace

from codemods import rules
from codemods.facts.syntax import Comment, Site
from codemods.findings import Finding, finding
from codemods.model.graph import DagNode
from codemods.model.project import Project, grouped
from codemods.rewrite.edits import AddLines, Remove

MARKER = "TODO(airflow3):"

_AIRFLOW2_ARGUMENTS = {"schedule_interval", "timetable", "concurrency", "fail_stop", "default_view"}
_AIRFLOW2_ARGUMENTS |= {"orientation", "full_filepath"}
_REMINDERS = {
    "schedule": "schedule: write out Airflow 2's timetable and catchup, then delete this.",
    "arguments": "arguments: max_active_tasks now limits each run; check it, then delete this.",
}


def statement_of(dag: DagNode) -> Site:
    return Site(dag.fact.site.path, dag.fact.statement)


def _todo(project: Project, statement: Site, rule: str) -> Comment | None:
    """The TODO on a statement's first line or in the comments just above it, and not a neighbour's."""
    comments = {each.span.line: each for each in project.files[statement.path].comments}
    first = statement.span.line
    while first - 1 in comments:
        first -= 1
    near = (comments[line] for line in range(first, statement.span.line + 1) if line in comments)
    return next((each for each in near if each.text.startswith(f"{MARKER} {rule}:")), None)


def is_airflow2(project: Project, dag: DagNode, rule: str) -> bool:
    """Whether `rule` should take a DAG to mean what it meant on Airflow 2."""
    return (
        project.settings.assume_airflow2
        or not dag.fact.spelled.startswith("airflow.sdk")
        or not _AIRFLOW2_ARGUMENTS.isdisjoint(dag.fact.arguments.entries)
        or _todo(project, statement_of(dag), rule) is not None
    )


def keep(project: Project, findings: list[Finding]) -> list[Finding]:
    """Add the TODO comments that this run makes necessary, and remove those that it settles."""
    skipped = [name for name in _REMINDERS if _moves_dag(project) and name not in project.rules]
    unselected = [
        replace(each.without_fix(), rule=name) for name in skipped for each in rules.load(name).find(project)
    ]
    dependent = ((each.evidence, each) for each in (*findings, *unselected) if each.evidence)
    dags = {statement_of(dag): dag for dag in project.dags}
    upkeep, explained = [], set()
    for (statement, rule), pairs in grouped(dependent, lambda pair: (pair[0], pair[1].rule)).items():
        comment, path = _todo(project, statement, rule), statement.path
        is_open = any(not each.fixable or each.path not in project.named for _, each in pairs)
        if comment and rule in project.rules:
            explained.add((path, comment.span.line))
        if comment and not is_open:
            made = finding(
                Site(path, comment.span), "modernize", "This TODO is settled.", Remove(path, comment.span)
            )
        elif is_open and not comment and _loses_evidence(project, dags[statement]):
            todo = AddLines(path, statement.span, ((f"# {MARKER} {_REMINDERS[rule]}",),), order=-1)
            made = finding(statement, "modernize", f"A TODO will keep the open {rule} finding in view.", todo)
        else:
            continue
        upkeep.append(replace(made, rule=rule if rule in project.rules else "imports"))
    return [
        each for each in findings if each.rule != "todo" or (each.path, each.line) not in explained
    ] + upkeep


def _moves_dag(project: Project) -> bool:
    return "imports" in project.rules and project.reaches("3.0")


def _loses_evidence(project: Project, dag: DagNode) -> bool:
    """Whether, after this run, nothing will show that the DAG was written for Airflow 2."""
    old_arguments = _AIRFLOW2_ARGUMENTS.intersection(dag.fact.arguments.entries)
    if "schedule" not in project.rules and old_arguments & {"schedule_interval", "timetable"}:
        return False
    return bool(old_arguments) if dag.fact.spelled.startswith("airflow.sdk") else _moves_dag(project)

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
_LINES_ABOVE = 3


def statement_of(dag: DagNode) -> Site:
    return Site(dag.fact.site.path, dag.fact.statement)


def _todo(project: Project, statement: Site, rule: str) -> Comment | None:
    for comment in project.files[statement.path].comments:
        is_near = 0 <= statement.span.line - comment.span.line <= _LINES_ABOVE
        if is_near and comment.text.startswith(f"{MARKER} {rule}:"):
            return comment
    return None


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
    moves_dag = "imports" in project.rules and project.reaches("3.0")
    skipped = (name for name in _REMINDERS if moves_dag and name not in project.rules)
    unselected = [
        replace(each, rule=name, fixable=False) for name in skipped for each in rules.load(name).find(project)
    ]
    dags = {statement_of(dag): dag for dag in project.dags}
    added, explained = [], set()
    dependent = (each for each in (*findings, *unselected) if each.evidence)
    for (statement, rule), group in grouped(dependent, lambda each: (each.evidence, each.rule)).items():
        assert statement
        comment, dag = _todo(project, statement, rule), dags[statement]
        is_open = any(not each.fixable or each.path not in project.named for each in group)
        old_arguments = _AIRFLOW2_ARGUMENTS.intersection(dag.fact.arguments.entries)
        still_shows = "schedule" not in project.rules and old_arguments & {"schedule_interval", "timetable"}
        loses_evidence = moves_dag or (dag.fact.spelled.startswith("airflow.sdk") and old_arguments)
        if comment and rule in project.rules:
            explained.add((statement.path, comment.span.line))
        if statement.path not in project.named:
            continue
        if comment and not is_open:
            removal = Remove(statement.path, comment.span)
            made = finding(Site(statement.path, comment.span), "modernize", "This TODO is settled.", removal)
        elif is_open and not comment and loses_evidence and not still_shows:
            note = AddLines(statement.path, statement.span, ((f"# {MARKER} {_REMINDERS[rule]}",),), order=-1)
            made = finding(
                statement, "modernize", f"A TODO comment will keep the open {rule} finding in view.", note
            )
        else:
            continue
        added.append(replace(made, rule=rule if rule in project.rules else "imports"))
    return [
        each for each in findings if each.rule != "todo" or (each.path, each.line) not in explained
    ] + added

"""Rename or drop the DAG and operator arguments that Airflow 3 refuses or ignores.

Arguments are found wherever they are written: in the call, a `**` dict, `default_args`, or the call of
a subclass. On a DAG, `concurrency` becomes `max_active_tasks` and `fail_stop` becomes `fail_fast`;
`default_view`, `orientation` and `full_filepath` go; arguments after the id get their keywords. On a task,
`provide_context` goes, `task_concurrency` becomes `max_active_tis_per_dag`, and the trigger rules `dummy`
and `none_failed_or_skipped` get their new names. `max_active_tasks` now limits each run, not the whole
DAG, which is reported unless `max_active_runs` is 1.
"""

from collections.abc import Iterator

from codemods.data.moves import removed_arguments
from codemods.facts.pipeline import Given, Keyed, options_of
from codemods.facts.syntax import Site
from codemods.facts.trace.objects import DAG_POSITIONS
from codemods.findings import Finding, finding
from codemods.model.graph import DagNode, TaskNode
from codemods.model.project import Project
from codemods.rewrite.edits import NameItem, Replace, literal
from codemods.rules._evidence import is_airflow2, statement_of
from codemods.rules._keywords import drop, rename

BEFORE = """
with DAG("ledger", concurrency=4, max_active_runs=1, default_view="graph"):
    PythonOperator(task_id="post", python_callable=post, provide_context=True, task_concurrency=2)
"""
AFTER = """
with DAG("ledger", max_active_tasks=4, max_active_runs=1):
    PythonOperator(task_id="post", python_callable=post, max_active_tis_per_dag=2)
"""

_TRIGGER_RULES = {"dummy": "always", "none_failed_or_skipped": "none_failed_min_one_success"}
_STANDARD = "airflow.providers.standard."
_RENAMED = {
    "execution_date": "logical_date",
    "skip_exit_code": "skip_on_exit_code",
    "use_task_execution_date": "use_task_logical_date",
    "use_task_execution_day": "use_task_logical_date",
}


def find(project: Project) -> Iterator[Finding]:
    for dag in project.dags:
        yield from _dag(project, dag)
    members = list(project.references(*(f"airflow.sdk.TriggerRule.{old.upper()}" for old in _TRIGGER_RULES)))
    for file, reference, dotted in members:
        old = dotted.split(".")[3]
        end = reference.spans[-1 - dotted.count(".") + 3].end
        span = type(end)(end.line, end.column - len(old), end.line, end.column)
        new = _TRIGGER_RULES[old.lower()].upper()
        yield finding(
            Site(file.path, span),
            "breaks",
            f"TriggerRule.{old} is now {new}.",
            Replace(file.path, span, (new,)),
        )
    seen: set[int] = set()
    for task in project.tasks:
        yield from _task(task, task.fact.arguments, bool(members))
        if id(task.defaults) not in seen:
            seen.add(id(task.defaults))
            yield from _shared(task, task.defaults, bool(members))
            if (
                task.value("email")
                and task.value("email_on_failure", True) is not False
                and project.reaches("3.0")
            ):
                project.notes[
                    "email_on_failure now needs the smtp provider and the connection smtp_default."
                ] = None


def _dag(project: Project, dag: DagNode) -> Iterator[Finding]:
    fact, entries = dag.fact, dag.fact.arguments.entries
    at, foreign = fact.site, fact.foreign
    for keyword in ("default_view", "orientation", "full_filepath"):
        if keyword in entries:
            yield drop(entries[keyword], at, f"DAG no longer takes {keyword}.", foreign=foreign)
    if "fail_stop" in entries and project.reaches("3.0"):
        yield rename(entries["fail_stop"], at, "fail_stop", "fail_fast", foreign=foreign)
    if limit := entries.get("concurrency"):
        # Airflow 2 lets concurrency win, unless it is empty.
        loser = entries.get("max_active_tasks")
        if loser and not limit.value:
            yield drop(limit, at, "DAG no longer takes concurrency.", foreign=foreign)
        else:
            yield rename(limit, at, "concurrency", "max_active_tasks", loser, foreign=foreign)
    limit = limit or entries.get("max_active_tasks")
    if limit and limit.value and dag.value("max_active_runs") != 1 and is_airflow2(project, dag, "arguments"):
        message = (
            "max_active_tasks now limits each run, not the whole DAG, so runs that overlap multiply the load. "
            "Set max_active_runs=1, or put the tasks in a pool."
        )
        site = limit.written.site if limit.written else at
        if (
            not project.files[dag.file].is_test
            and dag.value("schedule", dag.value("schedule_interval")) != "@once"
        ):
            yield finding(site, "changes", message, evidence=statement_of(dag))
    positional = [entries[name].written for name in DAG_POSITIONS[1:] if name in entries]
    positional = [written for written in positional if written and not written.keyword]
    if fact.positional > len(DAG_POSITIONS) or (fact.positional > 1 and not positional and not foreign):
        yield finding(
            at, "breaks", "DAG takes only its id by position. Give the other arguments their keywords."
        )
    elif positional and not foreign:
        edits = (
            NameItem(each.path, each.holder, each.index, DAG_POSITIONS[each.index])
            for each in positional
            if each
        )
        yield finding(at, "breaks", "DAG takes only its id by position.", *edits)


def _task(task: TaskNode, arguments: Keyed, has_members: bool) -> Iterator[Finding]:
    entries, at, operator = arguments.entries, task.fact.site, task.fact.operator
    foreign = not operator.startswith("airflow.")
    if "provide_context" in entries:
        yield drop(
            entries["provide_context"], at, "Operators no longer take provide_context.", foreign=foreign
        )
    yield from _shared(task, arguments, has_members)
    for old in entries.keys() & removed_arguments(operator) if operator.startswith(_STANDARD) else ():
        if old in _RENAMED:
            yield rename(entries[old], at, old, _RENAMED[old], entries.get(_RENAMED[old]))
        elif old not in ("provide_context", "use_dill"):
            yield finding(
                at, "breaks", f"{task.kind} no longer takes {old}. Remove it, and check what it did."
            )
    if (dill := entries.get("use_dill")) and task.is_isolated and (written := dill.written) and written.value:
        if dill.value is True:
            value = Replace(written.path, written.value.span, (literal("dill"),))
            yield rename(dill, at, "use_dill", "serializer", entries.get("serializer"), value)
        elif dill.value is False:
            yield drop(dill, at, "use_dill is gone.")
        else:
            yield finding(
                written.site, "breaks", 'use_dill is gone. Write serializer="dill" where it was true.'
            )


def _shared(task: TaskNode, arguments: Keyed, has_members: bool) -> Iterator[Finding]:
    """The arguments that may also come from default_args, where an old name is silently ignored."""
    entries, at = arguments.entries, task.fact.site
    if old := entries.get("task_concurrency"):
        severity = "breaks" if arguments is task.fact.arguments else "changes"
        if (new := entries.get("max_active_tis_per_dag")) and new.value:
            yield drop(old, at, "task_concurrency is gone, and max_active_tis_per_dag already overrides it.")
        else:
            yield rename(old, at, "task_concurrency", "max_active_tis_per_dag", new, severity=severity)  # type: ignore[arg-type]
    if rule := entries.get("trigger_rule"):
        yield from _trigger_rule(rule, at, has_members)


def _trigger_rule(given: Given, at: Site, has_members: bool) -> Iterator[Finding]:
    for old in options_of(given.value):
        if isinstance(old, str) and old in _TRIGGER_RULES:
            message, written = f"The trigger rule {old!r} is now {_TRIGGER_RULES[old]!r}.", given.written
            while written and written.outer and written.outer.value:
                written = written.outer
            value = written and written.value
            if written and value and (value.kind == "constant" or (given.value == old and not has_members)):
                yield finding(
                    written.site,
                    "breaks",
                    message,
                    Replace(written.path, value.span, (literal(_TRIGGER_RULES[old]),)),
                )
            elif not has_members:
                yield finding(
                    written.site if written else at, "breaks", f"{message} Change it where it is set."
                )

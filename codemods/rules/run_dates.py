"""Report dates that a run may no longer have, and dates that come from the history of runs.

On Airflow 3, a run started by an asset, or from the command line or REST API without a date, has no
`logical_date`, `ds`, `ts` or data interval. `dag_run.logical_date or dag_run.run_after` is always there.
Keys such as `prev_start_date_success` still exist, but are empty until the DAG has succeeded once in the
new site's database. They are now proxies, so `is None` becomes `not`. A run that is triggered for a date no
longer gets that date's data interval. A scheduled run's id now holds the time that it starts, so a date that
is cut out of `run_id` is reported. A `ds` or `ts` parameter that a function never reads is dropped.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from codemods.airflow.context_keys import DATE_KEYS, HISTORY_KEYS, REMOVED_KEYS
from codemods.core.edits import Code, DropItem, Edit, Quote, Replace
from codemods.core.findings import Finding, finding
from codemods.core.spans import Site, Symbol
from codemods.facts.flows import IS_NONE, IS_NOT_NONE
from codemods.facts.pipeline import Made, options_of
from codemods.model.graph import DagNode
from codemods.model.project import Project
from codemods.model.things import LAZY, NONE
from codemods.model.usage import Users
from codemods.rules.shared import checklist
from codemods.rules.shared.removed_keys import can_edit_signature
from codemods.rules.shared.timing import keeps_intervals, kinds_of

BEFORE = """
with DAG("restock", schedule=[orders]):
    BashOperator(task_id="count", bash_command="count --day {{ ds }}")
"""

_DATED = DATE_KEYS | {key for key in REMOVED_KEYS if key.endswith(("_ds", "_nodash", "execution_date"))}
_OF_THE_RUN = ("logical_date", "execution_date", "data_interval_start", "data_interval_end")
_INTERVAL = frozenset({"data_interval_start", "data_interval_end"})
_FROM_THE_CLOCK = "now takes its data interval from the moment of triggering, not from that date."
_FALLBACK = "dag_run.logical_date or dag_run.run_after, a plain datetime"


class _DateUse(NamedTuple):
    site: Site
    key: str
    users: Users
    edit: Edit | None = None


def find(project: Project) -> Iterator[Finding]:
    starters = {
        dag: _undated_starter(project, dag) for dag in project.dags if not project.files[dag.file].is_test
    }
    reported = set()
    for site, key, users, edit in (*_reads(project), *_parameters(project)):
        dags = [dag for dag in users.dags if starters.get(dag)]
        names = tuple(sorted({dag.name for dag in dags}))
        if key in HISTORY_KEYS and users.dags:
            message = f"{key} is None until the DAG has succeeded in the new site's database."
            advice = "Carry the database over, or test it with `not`."
            yield finding(site, "changes", f"{message} {advice}", dags=users.dag_names)
        elif dags and edit:
            message = f"A run without a date has no {key} to pass, and the function never reads it."
            yield finding(site, "breaks", message, edit, dags=names)
        elif dags and (site.path, site.span.line) not in reported:
            reported.add((site.path, site.span.line))
            if any(starters[dag] == "asset" for dag in dags):
                yield finding(
                    site, "breaks", f"A run started by an asset has no {key}. Use {_FALLBACK}.", dags=names
                )
            else:
                message = f"A run triggered from the command line or REST API without a date has no {key}."
                yield finding(
                    site, "changes", f"{message} Always give a date, or use {_FALLBACK}.", dags=names
                )
    yield from _parsed_run_ids(project)
    yield from _tests_for_none(project)
    yield from _dated_triggers(project)


def _tests_for_none(project: Project) -> Iterator[Finding]:
    message = "A date from the history of runs is now a lazy proxy, which is never None itself."
    for typed in (each for each in project.types.uses if each.use.name in (IS_NONE, IS_NOT_NONE)):
        if LAZY not in typed.holders:
            continue
        use, edits = typed.use, list[Edit]()
        if use.name_span and typed.holders <= {LAZY, NONE} and not typed.template:
            date = Quote(use.name_span)
            is_set: Code = (date,) if use.how == "condition" else ("bool(", date, ")")
            edits = [Replace(typed.path, use.span, ("not ", date) if use.name == IS_NONE else is_set)]
        way_out = "" if edits else " Test it with `not`."
        yield finding(
            typed.site, "changes", message + way_out, *edits, dags=project.users_of(typed).dag_names
        )


def _dated_triggers(project: Project) -> Iterator[Finding]:
    readers = _interval_readers(project)
    checklist.add_for(project, f"A run that is started by hand for a date {_FROM_THE_CLOCK}", readers)
    for task in project.triggers:
        date = task.given("logical_date") or task.given("execution_date")
        targets = {dag.name for dag in readers if dag.fact.dag_id in options_of(task.value("trigger_dag_id"))}
        if date and date.value is not None and targets and not project.files[task.file].is_test:
            message = f"The run of {min(targets)} {_FROM_THE_CLOCK}"
            message += " Pass the interval in conf, or use logical_date there."
            yield finding(date.site_or(task.fact.site), "changes", message, dags=tuple(sorted(targets)))


def _interval_readers(project: Project) -> dict[DagNode, None]:
    found: dict[DagNode, None] = {}
    for reading in project.context.readings:
        if not _INTERVAL.isdisjoint((reading.key, *(step.name for step in reading.rest[:1]))):
            found |= project.context.users(reading).dags
    for path, function, parameter, _ in project.context.named_keys():
        if parameter.name in _INTERVAL and parameter.uses:
            found |= project.usage.of_code(Symbol(path, function.key)).dags
    for path, file in project.files.items():
        for template in (each for each in file.templates if each.reads_interval):
            found |= project.usage.of_template(Site(path, template.span), template.scope).dags
    return found


def _parsed_run_ids(project: Project) -> Iterator[Finding]:
    message = (
        "A scheduled run's id now holds the time that it starts, not its logical date, "
        "so a date taken from it moves one period later. Use logical_date."
    )
    for site in (*project.phrases("run_id"), *project.phrases("re.")):
        # A file with no DAG of its own may serve any.
        own = [dag for dag in project.dags if dag.file == site.path]
        scheduled = [dag for dag in own or project.dags if keeps_intervals(project, dag) is not None]
        names = tuple(sorted({dag.name for dag in scheduled})) if own else ()
        if scheduled:
            yield finding(site, "changes", message, dags=names)


def _undated_starter(project: Project, dag: DagNode) -> Literal["asset", "trigger", ""]:
    """What ordinarily starts runs of this DAG that may have no date."""
    kinds, schedule = kinds_of(project, dag), dag.schedule and dag.schedule.value
    if "assets" in kinds or (isinstance(schedule, Made) and schedule.dotted.endswith("OrTimeSchedule")):
        return "asset"
    return "trigger" if kinds == {"none"} else ""


def _compared_with_none(project: Project) -> set[Site]:
    tests = (each for each in project.types.uses if each.use.name in (IS_NONE, IS_NOT_NONE))
    return {Site(each.path, each.use.name_span) for each in tests if each.use.name_span}


def _reads(project: Project) -> Iterator[_DateUse]:
    compared = project.shared(_compared_with_none)
    # One test of a variable that holds such a date stands for all its uses.
    guarded = {
        each.site
        for each in project.context.readings
        if each.key in HISTORY_KEYS and not each.rest
        if each.access.ending == "optional" or Site(each.path, each.access.end) in compared
    }
    for reading in project.context.readings:
        key, site, step, access = reading.key, reading.site, reading.key_step, reading.access
        if key == "dag_run" and reading.rest and reading.rest[0].name in _OF_THE_RUN:
            step = reading.rest[0]
            key, site = step.name, Site(reading.path, step.span)
            may_be_none = True
        elif key in _DATED or key in HISTORY_KEYS:
            may_be_none = key in HISTORY_KEYS or (step is not None and step.kind == "get")
        else:
            continue
        has_default = step is not None and step.call is not None and len(step.call.arguments) > 1
        is_tested = (step.span if step else access.span) == access.end and access.ending == "optional"
        allows_for_none = has_default or (may_be_none and is_tested)
        allows_for_none |= site in guarded
        if reading.is_certain and (step or reading.template) and not allows_for_none:
            yield _DateUse(site, key, project.context.users(reading))


def _parameters(project: Project) -> Iterator[_DateUse]:
    compared = project.shared(_compared_with_none)
    for path, function, parameter, role in project.context.named_keys():
        name, symbol = parameter.name, Symbol(path, function.key)
        is_needed = parameter.uses or not parameter.default
        if role.certainty != "yes" or not is_needed or not (name in _DATED or name in HISTORY_KEYS):
            continue
        if name in HISTORY_KEYS:
            tested = {each.span for each in project.files[path].accesses if each.ending == "optional"}
            if any(use in tested or Site(path, use) in compared for use in parameter.uses):
                continue
        if name in REMOVED_KEYS and not parameter.uses:
            continue  # the context rule drops it
        edit = None
        # The dates themselves stay, since they take the place of removed keys.
        is_idle = name.startswith(("ds", "ts")) and not parameter.uses and role.injected
        if (
            function.signature
            and is_idle
            and can_edit_signature(project, path, function)
            and not project.symbols.is_tested(symbol)
        ):
            edit = DropItem(
                path, function.signature, function.parameters.index(parameter), parameter.annotation
            )
        yield _DateUse(Site(path, parameter.span), name, project.usage.of_code(symbol), edit)

"""Choosing how a schedule keeps its data intervals: in a timetable, or through a helper at run time."""

from codemods.core.edits import Code, Edit, Fit, Use, Wrap, call, literal
from codemods.facts.pipeline import LOCAL, NAIVE, Named, Written
from codemods.model.graph import DagNode
from codemods.model.project import Project
from codemods.rules.schedule import helpers
from codemods.rules.schedule.timetables import wrapping
from codemods.rules.shared.helpers import Helper, provide
from codemods.rules.shared.keywords import editable
from codemods.rules.shared.schedule_kinds import Kind
from codemods.rules.shared.timing import kinds_of, schedules_of, zone_of

_UNRESOLVED = "The schedule's value cannot be resolved."


class Unsettled(Exception):
    """No rewrite is sure to keep the dates. The message says why."""


def keeping_intervals(
    project: Project, dags: list[DagNode], kinds: set[Kind], shifted: set[Kind]
) -> list[Edit]:
    """For the DAGs whose schedule is written in one place, and may be of these `kinds`."""
    givens = [dag.schedule for dag in dags if dag.schedule]
    values, written = [value for dag in dags for value in schedules_of(dag)], editable(givens[0])
    if dags[0].fact.foreign:
        raise Unsettled("The DAG's class is not in the project.")
    # NOTSET stood for no schedule at all.
    may_be_unset = any(isinstance(each, Named) and each.dotted.endswith("NOTSET") for each in values)
    if may_be_unset or not all(given.certain for given in givens):
        raise Unsettled(_UNRESOLVED)
    if not (written and written.value and all(map(editable, givens))):
        raise Unsettled(_UNRESOLVED if "unknown" in kinds else "The schedule is shared with other code.")
    zoned = [dag for dag in dags if "cron" in shifted and kinds_of(project, dag) & {"cron", "unknown"}]
    zone, edits = _zone(project, written, zoned) if zoned else ((), [])
    if "unknown" not in kinds and (wraps := wrapping(written, values, shifted, zone)):
        return [*wraps, *edits]
    helper = helpers.WITH_INTERVALS if zone else helpers.WITH_DELTA_INTERVALS
    name, definition = _provided(project, written, dags[0], helper)
    closing: Code = (", timezone=", *zone, ")") if zone else (")",)
    wrap = Wrap(written.path, written.value.span, (f"{name}(",), closing)
    return [wrap, Fit(written.path, written.holder), *definition, *edits]


def _provided(project: Project, at: Written, dag: DagNode, helper: Helper) -> tuple[str, list[Edit]]:
    room = dag.fact.room
    if not room or room.line > at.holder.line or project.files[dag.file].is_test:
        raise Unsettled(_UNRESOLVED)
    return provide(project, at.path, room, helper)


def _zone(project: Project, schedule: Written, dags: list[DagNode]) -> tuple[Code, list[Edit]]:
    """Code for the time zone of the DAGs, and the edits that it needs."""
    zone, *others = {zone_of(dag) for dag in dags}
    if zone is not None and not others:
        return _named_zone(project, zone, dags[0].file), []
    dates, *rivals = {helpers.start_dates_beside(schedule, dag) for dag in dags}
    if not dates or rivals:
        raise Unsettled("The DAG's time zone cannot be resolved from start_date.")
    name, edits = _provided(project, schedule, dags[0], helpers.TIMEZONE_OF)
    return call(name, *dates, ("default=", *_named_zone(project, NAIVE, dags[0].file))), edits


def _named_zone(project: Project, zone: str, dag_file: str) -> Code:
    if zone == NAIVE:
        setting = project.old_site.consult("default_timezone", dag_file)
        if setting.disputed or setting.value == "system":
            return (Use("airflow.settings.TIMEZONE"),)
        zone = setting.value
    return call(Use("pendulum.local_timezone")) if zone == LOCAL else (literal(zone),)

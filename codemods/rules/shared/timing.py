"""What kind of schedule a DAG has, in which time zone, and what Airflow 3 would do to its dates."""

from datetime import datetime, timedelta
from functools import cache

from cronsim import CronSim, CronSimError

from codemods.facts.pipeline import NAIVE, Keyed, Made, Moment, Named, Value, options_of, zone_of_text
from codemods.model.graph import DagNode, value_in
from codemods.model.project import Project
from codemods.rules.shared.era import is_airflow2
from codemods.rules.shared.schedule_kinds import PRESETS, Kind, is_kept, kind_of

_SAMPLE = datetime(2024, 3, 4)
_AS_KEPT: dict[Kind, Kind] = {"cron": "interval", "delta": "interval"}


def schedules_of(dag: DagNode) -> list[Value]:
    """The values that a schedule may have. Both sides of a conditional count, whatever the condition."""
    given = dag.schedule
    expr = given.written.value if given and given.written else None
    sides = [part.value for part in expr.parts] if expr and expr.kind == "choice" else []
    constants = [side.constant for side in sides if side.kind == "constant"]
    return [*options_of(given.value), *constants] if given else []


def kinds_of(project: Project, dag: DagNode) -> set[Kind]:
    """The kinds of schedule that a DAG may have. On Airflow 2, none at all meant daily."""
    if given := dag.schedule:
        kinds: set[Kind] = {*map(kind_of, schedules_of(dag))} if given.certain else {"unknown"}
        if is_kept(dag):
            return {"unknown"} if "unknown" in kinds else {_AS_KEPT.get(kind, kind) for kind in kinds}
        # `timetable` took nothing but timetables, and `schedule_interval` took none.
        if given is dag.given("timetable") and kinds == {"unknown"}:
            return {"other"}
        return {"unknown"} if given is dag.given("schedule_interval") and "other" in kinds else kinds
    if dag.fact.arguments.open:
        return {"unknown"}
    was_daily = is_airflow2(project, dag, "schedule")
    return {"unknown" if was_daily is None else "delta" if was_daily else "none"}


def keeps_intervals(project: Project, dag: DagNode) -> bool | None:
    """Whether its scheduled runs will have Airflow 2's data intervals. None if it has no clock to go by."""
    kinds = kinds_of(project, dag)
    if kinds == {"interval"}:
        return True
    if not kinds <= {"cron", "delta"}:
        return False if "unknown" in kinds else None
    schedules = project.settings.schedules
    return schedules == "site" or (schedules == "airflow2" and bool(is_airflow2(project, dag, "schedule")))


def start_dates(dag: DagNode) -> list[Value]:
    return [dag.value("start_date"), value_in(dag.default_args, "start_date")]


def zone_of(dag: DagNode) -> str | None:
    """The DAG's zone: "" for the site's default, None if it is not known.

    Airflow 2 takes it from start_date if that has one, else from the start_date in default_args.
    """
    for date in start_dates(dag):
        zones = {_zone(option) for option in options_of(date)}
        if zones != {NAIVE}:
            return zones.pop() if len(zones) == 1 else None
    return NAIVE


def _zone(date: Value) -> str | None:
    if isinstance(date, Named | Keyed):
        return None
    return NAIVE if date is None else date.zone if isinstance(date, Moment) else zone_of_text(date, NAIVE)


def shift_example(schedule: Value) -> str:
    """The dates of one run on each version."""
    if isinstance(schedule, Made):
        amounts = {
            name: amount for name, amount in schedule.keywords.items() if isinstance(amount, int | float)
        }
        numbers = [amount for amount in schedule.arguments if isinstance(amount, int | float)]
        try:
            period = timedelta(*numbers, **amounts)
            return _example(_SAMPLE, _SAMPLE + period) if period else _IN_GENERAL
        except (TypeError, OverflowError):
            return _IN_GENERAL
    return _cron_example(schedule) if isinstance(schedule, str) else _IN_GENERAL


_IN_GENERAL = (
    "each run's ds and logical date would move one period later, and its data interval would be empty"
)


@cache
def _cron_example(expression: str) -> str:
    try:
        ticks = CronSim(PRESETS.get(expression, expression), _SAMPLE - timedelta(seconds=1))
        return _example(next(ticks), next(ticks))
    except (CronSimError, StopIteration):
        return _IN_GENERAL


def _example(start: datetime, end: datetime) -> str:
    first, second = (moment.strftime("%Y-%m-%d %H:%M") for moment in (start, end))
    return f"the run at {second} would have an empty data interval and that logical date, not {first}"

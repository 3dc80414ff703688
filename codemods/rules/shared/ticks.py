"""What the clock behind a DAG's schedule is, where that is known exactly."""

from datetime import datetime, timedelta
from itertools import pairwise

from cronsim import CronSim, CronSimError

from codemods.facts.pipeline import NAIVE, UTC, Made, Value, is_known
from codemods.model.graph import DagNode
from codemods.model.project import Project
from codemods.rules.shared.schedule_kinds import PRESETS, kind_of
from codemods.rules.shared.timing import keeps_intervals, schedules_of, zone_of

_DAY = 24 * 60  # minutes
_UNITS = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}


def clock_of(project: Project, dag: DagNode) -> str | timedelta | None:
    """Its cron expression or preset, or its period, whether or not a timetable is around that."""
    values = schedules_of(dag)
    if not keeps_intervals(project, dag) or len(values) > 1:
        return None
    value = values[0] if values else Made("datetime.timedelta", (1,), {})
    if isinstance(value, Made) and kind_of(value) == "interval":
        value = _first(value, "cron" if "Cron" in value.dotted else "delta", 0)
    if isinstance(value, Made) and value.dotted == "datetime.timedelta":
        amounts = (*value.arguments, *value.keywords.values())
        if all(type(each) is int for each in amounts) and value.keywords.keys() <= {*_UNITS, "weeks"}:
            return timedelta(*value.arguments, **value.keywords) or None  # type: ignore[arg-type]
    return value if isinstance(value, str) and is_known(value) else None


def cron_in_utc(project: Project, dag: DagNode) -> str | None:
    """Its cron expression of five fields, if no change of the clocks can move a tick."""
    clock, zone = clock_of(project, dag), zone_of(dag)
    if (
        isinstance(timetable := dag.schedule and dag.schedule.value, Made)
        and kind_of(timetable) == "interval"
    ):
        zone = given if isinstance(given := _first(timetable, "timezone", 1), str) else zone
    if not isinstance(clock, str):
        return None
    if zone == NAIVE and not (default := project.old_site.consult("default_timezone", dag.file)).disputed:
        zone = default.value
    cron = PRESETS.get(clock, clock)
    return cron if zone == UTC and len(cron.split()) == 5 else None


def step_of(project: Project, dag: DagNode) -> str | None:
    """The time between any two of its runs, as arguments for pendulum, if that is always the same."""
    if isinstance(clock := clock_of(project, dag), timedelta):
        return as_keyword(clock)
    if not (cron := cron_in_utc(project, dag)):
        return None
    try:
        ticks = CronSim(cron, datetime(2024, 1, 1))
    except CronSimError:
        return None
    _, _, day, month, weekday = cron.split()
    times = sorted(hour * 60 + minute for hour in ticks.hours for minute in ticks.minutes)
    if (day, month, weekday) == ("*", "*", "*"):
        return as_keyword(timedelta(minutes=gap)) if (gap := _even_gap(times, _DAY)) else None
    if len(times) == 1 and (day, month) == ("*", "*") and weekday.isalnum() and "l" not in weekday.lower():
        return "days=7"
    if len(times) == 1 and weekday == "*" and day.isdigit() and int(day) <= 28:
        return f"months={gap}" if (gap := _even_gap(sorted(ticks.months), 12)) else None
    return None


def as_keyword(period: timedelta) -> str | None:
    seconds = period.total_seconds()
    return next(
        (f"{unit}={int(seconds // size)}" for unit, size in _UNITS.items() if not seconds % size), None
    )


def _even_gap(points: list[int], cycle: int) -> int | None:
    gaps = {later - earlier for earlier, later in pairwise([*points, points[0] + cycle])}
    return gaps.pop() if len(gaps) == 1 else None


def _first(made: Made, keyword: str, position: int) -> Value:
    return made.arguments[position] if position < len(made.arguments) else made.keywords.get(keyword)

# mypy: disable-error-code="import-not-found"
"""Ask a DAG's timetable when it runs, and choose the run to sample."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from typing import Any, NamedTuple

import pendulum
from airflow.timetables.base import TimeRestriction

from . import compat
from .values import class_names, moment, plain

YEAR = timedelta(days=366)
FEWEST_RUNS = 5
RUNS_IN_A_ROW = 400
# After those, the year is looked at in these steps, which fall on another hour and minute each day.
STEP = timedelta(hours=23, minutes=7)
SAMPLE_DATE = pendulum.datetime(2024, 3, 4)
EARLIEST_SAMPLE_YEAR = 1970


class SampleRun(NamedTuple):
    run_type: str
    run_after: Any
    logical_date: Any
    interval: Any  # Start and end. Both are None where there is no logical date.


class Schedule:
    def __init__(self, scheduled: Any, dag: Any) -> None:
        """`scheduled` is the DAG as the scheduler sees it."""
        self._timetable = scheduled.timetable
        self._limits = scheduled._time_restriction
        self._earliest = self._limits.earliest
        if self._earliest and self._earliest.year < EARLIEST_SAMPLE_YEAR:  # `datetime.min` has no yesterday.
            self._earliest = SAMPLE_DATE
        kinds = class_names(self._timetable)
        self._continuous = "ContinuousTimetable" in kinds
        self._periodic = self._timetable.periodic and not self._continuous
        self._assets = _asset_condition(dag)

    def describe(self) -> dict[str, Any]:
        earliest = self._limits.earliest
        upcoming = self._periodic and self._next(None, self._limits)
        return {
            "runs": [_describe_run(run) for run in self._year()],
            "next_run": _describe_run(upcoming) if upcoming else None,
            "start_date": plain(earliest),
            "end_date": plain(self._limits.latest),
            "catchup": self._limits.catchup if self._periodic else None,
            "continuous": self._continuous,
            "assets": self._assets,
        }

    def _dated_sample(self, manual: bool) -> SampleRun:
        """A run that the scheduler would make or, failing that or on request, a manual one."""
        earliest = self._earliest
        runs = list(islice(self._runs_from(earliest), 2))
        if runs and not manual:
            # A timetable without intervals fires once more at the very start. Passing over that
            # run gives the two sides a run that starts at the same moment.
            run = runs[0] if runs[0].run_after > runs[0].data_interval.start else runs[-1]
            return SampleRun("scheduled", run.run_after, run.data_interval.start, run.data_interval)
        date = max(SAMPLE_DATE, earliest or SAMPLE_DATE)
        date = pendulum.instance(min(date, self._limits.latest or date)).in_timezone("UTC")
        return SampleRun("manual", date, date, self._timetable.infer_manual_data_interval(run_after=date))

    def sample(self, manual: bool) -> SampleRun:
        run = self._dated_sample(manual)
        if self._assets and run.run_type == "manual" and not manual:
            if compat.AIRFLOW_3:
                return SampleRun("asset_triggered", run.run_after, None, (None, None))
            return run._replace(run_type="dataset_triggered")
        return run

    def _year(self) -> Iterator[Any]:
        earliest = self._earliest
        for count, run in enumerate(self._runs_from(earliest), start=1):
            if count > FEWEST_RUNS and run.run_after > earliest + YEAR:
                return
            yield run
            if count == RUNS_IN_A_ROW:
                moments = (earliest + STEP * step for step in range(YEAR // STEP))
                for later in (each for each in moments if each > run.run_after):
                    yield from islice(self._runs_from(later), 1)
                return

    def _runs_from(self, earliest: Any) -> Iterator[Any]:
        """Catching up from a given date, so that the clock plays no part."""
        if self._continuous or earliest is None:
            return
        limits = TimeRestriction(earliest, self._limits.latest, True)
        run = self._next(None, limits)
        while run and run.data_interval:
            yield run
            run = self._next(run.data_interval, limits)

    def _next(self, previous: Any, limits: Any) -> Any:
        return self._timetable.next_dagrun_info(last_automated_data_interval=previous, restriction=limits)


def _describe_run(run: Any) -> dict[str, str]:
    start, end = run.data_interval or (run.run_after, run.run_after)
    return {"at": moment(run.run_after), "start": moment(start), "end": moment(end)}


def _asset_condition(dag: Any) -> str | None:
    condition = getattr(dag.timetable, "asset_condition" if compat.AIRFLOW_3 else "dataset_condition", None)
    if condition is None:
        condition = getattr(dag, "dataset_triggers", None)  # Before 2.10, and a list before 2.9.
    return None if condition is None else _condition_text(condition) or None


def _condition_text(condition: Any) -> str:
    kind = type(condition).__name__
    if kind.endswith(("All", "Any", "list")):
        parts = sorted(_condition_text(part) for part in getattr(condition, "objects", condition))
        joined = (" | " if kind.endswith("Any") else " & ").join(parts)
        return f"({joined})" if len(parts) > 1 else joined
    if "Alias" in kind:
        return f"alias {condition.name}"
    return str(plain(getattr(condition, "uri", None) or getattr(condition, "name", "")))

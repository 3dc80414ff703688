"""Schedules that reach DAG through a subclass, a `**` dict, a factory or a condition."""

import os
from datetime import datetime, timedelta

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, CronDataIntervalTimetable, DeltaDataIntervalTimetable
from airflow.timetables.trigger import CronTriggerTimetable

START = datetime(2024, 1, 1)
IS_LIVE = False


class TeamDAG(DAG):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, start_date=START, tags=["team"], **kwargs)


def build(name, schedule):
    return DAG(
        name,
        start_date=START,
        schedule=CronDataIntervalTimetable(schedule, timezone="UTC") if schedule else None,
        catchup=False,
    )


def build_any(name, schedule):
    return DAG(
        name,
        start_date=START,
        schedule=(
            CronDataIntervalTimetable(schedule, timezone="UTC")
            if isinstance(schedule, str)
            else DeltaDataIntervalTimetable(schedule)
        ),
        catchup=False,
    )


def build_cron(name, schedule):
    return DAG(
        name,
        start_date=START,
        schedule=(
            CronDataIntervalTimetable(schedule, timezone="UTC")
            if isinstance(schedule, str) and schedule not in ["@once"]
            else schedule
        ),
        catchup=False,
    )


common = {"start_date": START, "schedule": CronDataIntervalTimetable("@daily", timezone="UTC")}
dags = [
    TeamDAG("schedule_subclass", schedule=CronDataIntervalTimetable("0 4 * * 1", timezone="UTC"), catchup=True),
    TeamDAG("schedule_subclass_implicit", schedule=DeltaDataIntervalTimetable(timedelta(days=1)), catchup=True),
    TeamDAG("schedule_subclass_manual", schedule=None),
    DAG("schedule_splat", catchup=True, **common),
    DAG(
        "schedule_condition",
        start_date=START,
        schedule=None if os.getenv("CASE_UNSET") else CronDataIntervalTimetable("@monthly", timezone="UTC"),
        catchup=True,
    ),
    DAG(
        "schedule_switched_off",
        start_date=START,
        schedule=CronDataIntervalTimetable("@daily", timezone="UTC") if IS_LIVE else None,
        catchup=True,
    ),
    DAG(
        "schedule_timetable",
        start_date=START,
        schedule=CronTriggerTimetable("0 1 * * *", timezone="UTC"),
        catchup=True,
    ),
    build("schedule_factory_cron", "0 5 * * *"),
    build("schedule_factory_manual", None),
    build_any("schedule_any_cron", "@daily"),
    build_any("schedule_any_delta", timedelta(hours=8)),
    build_cron("schedule_fixed_cron", "@daily"),
    build_cron("schedule_fixed_once", "@once"),
]
for dag in dags:
    EmptyOperator(task_id="only", dag=dag)
    globals()[dag.dag_id] = dag

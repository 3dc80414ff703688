"""Schedules that reach DAG through a subclass, a `**` dict, a factory or a condition."""

import os
from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.timetables.trigger import CronTriggerTimetable

START = datetime(2024, 1, 1)
IS_LIVE = False


class TeamDAG(DAG):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, start_date=START, tags=["team"], **kwargs)


def build(name, schedule):
    return DAG(name, start_date=START, schedule_interval=schedule, catchup=False)


def build_any(name, schedule):
    return DAG(name, start_date=START, schedule_interval=schedule, catchup=False)


def build_cron(name, schedule):
    return DAG(name, start_date=START, schedule_interval=schedule, catchup=False)


common = {"start_date": START, "schedule_interval": "@daily"}
dags = [
    TeamDAG("schedule_subclass", schedule_interval="0 4 * * 1"),
    TeamDAG("schedule_subclass_implicit"),
    TeamDAG("schedule_subclass_manual", schedule_interval=None),
    DAG("schedule_splat", **common),
    DAG("schedule_condition", start_date=START, schedule_interval=None if os.getenv("CASE_UNSET") else "@monthly"),
    DAG("schedule_switched_off", start_date=START, schedule_interval="@daily" if IS_LIVE else None),
    DAG("schedule_timetable", start_date=START, timetable=CronTriggerTimetable("0 1 * * *", timezone="UTC")),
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

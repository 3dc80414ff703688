from datetime import datetime

import sqlalchemy
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Asset, CronDataIntervalTimetable, Metadata, Variable, task

JARS = Asset("file:///pantry/jars")


def count_jars():
    return 3


with DAG(
    "pantry",
    start_date=datetime(2024, 1, 1),
    schedule=CronDataIntervalTimetable("@daily", timezone="UTC"),
    catchup=False,
):

    @task
    def describe(**context):
        instance = context["ti"]
        return [instance.task.pool, instance.task.dag.max_active_tasks, context["dag_run"].dag_id]

    @task
    def is_first(**context):
        last = context["prev_data_interval_end_success"]
        return not last

    @task(outlets=[JARS])
    def stock(outlet_events=None):
        outlet_events[Asset("file:///pantry/jars")].extra = {"jars": 3}
        yield Metadata(Asset("file:///pantry/jars"), {"shelf": "north"})

    @task
    def remember():
        Variable.set("jars", str(count_jars()))
        return Variable.get("jars")

    @task
    def tally(ti=None):
        return ti.xcom_pull(task_ids="remember", include_prior_dates=True, map_indexes=-1)

    @task
    def shelve():
        with sqlalchemy.create_engine("sqlite://").begin() as link:
            return link.exec_driver_sql("select ':jars'").scalar()

    describe(), is_first(), stock(), shelve()
    remember() >> tally()
    BashOperator(task_id="label", bash_command="echo {{ ti.task.task_type }} {{ task.dag.max_active_tasks }}")

import sys
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.operators.python import PythonOperator


def sweep(rooms):
    for room in rooms:
        if room == "locked":
            sys.exit(0)  # nothing more can be done
    return len(rooms)


def give_up():
    sys.exit()


def command_line():
    sys.exit(0)


with DAG("night_shift", start_date=datetime(2024, 1, 1), schedule=None):

    @task
    def polish():
        raise SystemExit

    @task
    def through_a_helper():
        give_up()

    @task
    def caught():
        try:
            sys.exit(0)
        except SystemExit:
            return "stayed"

    @task
    def jammed():
        sys.exit(3)

    PythonOperator(task_id="sweep", python_callable=sweep, op_args=[["hall", "locked"]]) >> polish()
    through_a_helper()
    caught()
    jammed()

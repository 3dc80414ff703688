"""Every way to spell an import: aliases, `import airflow`, a module's attribute, and a 1.10 path."""

import datetime

import airflow
import airflow.operators.bash
from airflow import models
from airflow.decorators import task as task_decorators
from airflow.operators import python_operator
from airflow.operators.dummy_operator import DummyOperator as Marker
from airflow.utils import timezone, trigger_rule
from airflow.utils.weekday import WeekDay

with models.DAG("imports_modules", start_date=timezone.datetime(2024, 1, 1), schedule=None):
    first = airflow.operators.bash.BashOperator(task_id="first", bash_command="echo 1")
    second = python_operator.PythonOperator(task_id="second", python_callable=lambda: WeekDay.MONDAY.value)
    last = Marker(task_id="last", trigger_rule=trigger_rule.TriggerRule.NONE_FAILED)

    @task_decorators
    def third():
        return timezone.utcnow().tzname()

    first >> second >> third() >> last

other = airflow.DAG("imports_root", start_date=datetime.datetime(2024, 1, 1), schedule=None)
Marker(task_id="only", dag=other)

"""Every way to spell an import: aliases, `import airflow`, a module's attribute, and a 1.10 path."""

import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators import python as python_operator
from airflow.providers.standard.operators.empty import EmptyOperator as Marker
from airflow.providers.standard.utils.weekday import WeekDay
from airflow.sdk import DAG, TriggerRule, timezone
from airflow.sdk import task as task_decorators

with DAG("imports_modules", start_date=timezone.datetime(2024, 1, 1), schedule=None):
    first = BashOperator(task_id="first", bash_command="echo 1")
    second = python_operator.PythonOperator(task_id="second", python_callable=lambda: WeekDay.MONDAY.value)
    last = Marker(task_id="last", trigger_rule=TriggerRule.NONE_FAILED)

    @task_decorators
    def third():
        return timezone.utcnow().tzname()

    first >> second >> third() >> last

other = DAG("imports_root", start_date=datetime.datetime(2024, 1, 1), schedule=None)
Marker(task_id="only", dag=other)

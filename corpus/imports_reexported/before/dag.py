"""This airflow DAG gets every name through another module."""

from datetime import datetime

from common import DAG, DummyOperator, PythonOperator, Variable

with DAG("imports_reexported", start_date=datetime(2024, 1, 1), schedule_interval="@daily"):
    DummyOperator(task_id="start") >> PythonOperator(
        task_id="colour",
        python_callable=lambda: Variable.get("case_unset_colour", default_var="ochre"),
        provide_context=True,
    )

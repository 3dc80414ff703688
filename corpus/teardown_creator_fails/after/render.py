from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG


def start(ti):
    ti.xcom_push(key="machine", value="m-17")
    raise TimeoutError("m-17 exists, but never became ready")


def stop(ti):
    return "stopped " + ti.xcom_pull(task_ids="create_instance", key="machine")


with DAG("render", start_date=datetime(2024, 1, 1), schedule=None):
    create = PythonOperator(task_id="create_instance", python_callable=start)
    work = PythonOperator(task_id="render_frames", python_callable=lambda: 24)
    terminate = PythonOperator(task_id="terminate_instance", python_callable=stop).as_teardown(
        setups=create, on_failure_fail_dagrun=True
    )
    # Clean up even if the setup failed, as it may have left something behind.
    terminate.trigger_rule = "all_done"
    create >> work >> terminate
    # work_done fails the run when the work failed but its teardown succeeded.
    work >> EmptyOperator(task_id="work_done")

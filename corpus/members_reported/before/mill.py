from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.operators.bash import BashOperator
from airflow.sensors.base import BaseSensorOperator


def last_run(dag):
    return dag.get_last_dagrun() is None


def headline(**parts):
    return "finished " + parts["run"].dag.dag_id


class Gate(BaseSensorOperator):
    def poke(self, context):
        self.skip_all_except(context["ti"], [])
        return True


with DAG("mill", start_date=datetime(2024, 1, 1), schedule=None, user_defined_macros={"last_run": last_run}):

    @task
    def announce(**context):
        return headline(run=context["dag_run"])

    @task(on_failure_callback=print)
    def warn(**context):
        context["task"].on_failure_callback("warned")

    announce(), warn()
    Gate(task_id="gate")
    BashOperator(task_id="grind", bash_command="echo {{ last_run(dag) }}")

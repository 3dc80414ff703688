from datetime import datetime

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
import pathlib
from airflow.models import BaseOperator
from jinja2 import Template


class ReportOperator(BaseOperator):
    def __init__(self, path, **kwargs):
        super().__init__(**kwargs)
        self.path = path  # not a template field: rendered below

    def execute(self, context):
        return Template(self.path).render(execution_date=context["ds"])


def rerun(ds):
    return Template((pathlib.Path(__file__).parent / "q/daily.sh").read_text()).render(execution_date=ds)


with DAG("own_jinja", start_date=datetime(2024, 1, 1), schedule="@daily", catchup=False):
    ReportOperator(task_id="report", path="/reports/{{ execution_date }}.csv")
    BashOperator(task_id="bash", bash_command="q/daily.sh")
    PythonOperator(task_id="rerun", python_callable=rerun)

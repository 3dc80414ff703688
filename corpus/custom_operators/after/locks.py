from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, BaseOperator, SkipMixin


class Gate(BaseOperator, SkipMixin):
    def execute(self, context):
        self.skip(context["dag_run"], context["logical_date"], self.downstream_list)


class Gauge(BaseOperator):
    def execute(self, context):
        return 3

    def post_execute(self, context, result=None):
        assert result == 3


class Timetable(BaseOperator):
    def execute(self, context):
        return self.dag.schedule_interval


class Whisper(BaseOperator):
    def execute(self, context):
        self.log.setLevel("ERROR")


class Census(BaseOperator):
    def execute(self, context):
        return len(self.get_task_instances())


class Sound(BaseOperator):
    def execute(self, context):
        self.log.info("%s", self.dag.dag_id)

    def post_execute(self, context, result=None):
        self.log.info("done")


class Logbook:
    def skip(self, *pages):
        return pages

    def skim(self):
        return self.skip(1, 2, 3)


def read_schedule():
    return dag.schedule_interval


with DAG("locks", start_date=datetime(2024, 1, 1), schedule=None) as dag:
    Gate(task_id="gate") >> EmptyOperator(task_id="pass")
    Gauge(task_id="gauge")
    Timetable(task_id="timetable")
    Whisper(task_id="whisper")
    Census(task_id="census")
    Sound(task_id="sound")
    PythonOperator(task_id="schedule", python_callable=read_schedule)

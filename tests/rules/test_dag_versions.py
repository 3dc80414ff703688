"""Arguments that make a new DAG version on each parse."""

from harness import findings, invoke, write_files

DAG = """
import uuid
from datetime import datetime
from airflow.sdk import DAG, task

with DAG("ledger", start_date=datetime.now()):
    Operator(task_id="named", name=f"pod-{uuid.uuid4()}")
    Operator(task_id="lazy", python_callable=lambda: datetime.now(), day=calendar.today())

    @task
    def stamp():
        return datetime.now()
"""


def test_only_values_that_a_parse_works_out_get_advice(tmp_path):
    write_files(tmp_path, {"dag.py": DAG})
    assert [each["line"] for each in findings(tmp_path, ".", "--select", "dag-versions")] == [5, 6]
    assert invoke(tmp_path, "check", ".", "--select", "dag-versions").exit_code == 0

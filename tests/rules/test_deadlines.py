"""The SLAs that no deadline can take over."""

import json

import pytest
from harness import findings, invoke, read_files, write_files

SOURCE = """
from datetime import timedelta
from airflow import DAG
from airflow.operators.bash import BashOperator
def tell(dag, task_list, blocking_task_list, slas, blocking_tis):
    print({told})
with DAG("a", schedule={schedule}, catchup=False, sla_miss_callback={callback}):
    first = BashOperator(task_id="a", bash_command="a", sla={sla})
    first >> BashOperator(task_id="b", bash_command="b", sla={last})
"""
HOUR = "timedelta(hours=1)"
PLAIN = {"told": "task_list", "schedule": "'@daily'", "callback": "tell", "sla": HOUR, "last": HOUR}
OPT_IN = "--extend-select=deadlines"


@pytest.mark.parametrize(
    ("changes", "target", "said"),
    [
        ({}, "3.3", "A deadline alert now watches"),
        ({}, "3.2", "only from Airflow 3.3"),
        ({}, "3.0", "came with Airflow 3.1"),
        ({"told": "slas[0]"}, "3.3", "needs more than"),
        ({"told": "dag.tags"}, "3.3", "needs more than"),
        ({"callback": "None"}, "3.3", "told nobody"),
        ({"schedule": "None"}, "3.3", "on a clock"),
        ({"last": "None"}, "3.3", "single tasks"),
        ({"sla": "timedelta(minutes=5)"}, "3.3", "single tasks"),
    ],
)
def test_each_sla_goes_and_the_rewrite_says_what_is_left_of_it(tmp_path, changes, target, said):
    write_files(tmp_path, {"dag.py": SOURCE.format(**PLAIN | changes)})
    result = invoke(tmp_path, "fix", ".", OPT_IN, "--target", target, "--format=json")
    (differs,) = (
        each["differs"] for each in json.loads(result.stdout)["findings"] if each["rule"] == "deadlines"
    )
    assert said in differs
    assert ("DeadlineAlert" in (tmp_path / "dag.py").read_text()) == said.startswith("A deadline")
    assert not findings(tmp_path, ".", "--target", target)


def test_a_shared_sla_stays_unless_every_dag_that_has_it_is_named(tmp_path):
    common = f"from datetime import timedelta\nARGS = {{'sla': {HOUR}}}\n"
    user = (
        "from airflow.sdk import DAG\nfrom airflow.operators.bash import BashOperator\n"
        "from common import ARGS\n"
        "with DAG('{}', schedule='@daily', default_args=ARGS):\n"
        "    BashOperator(task_id='a', bash_command='a', email='a@example.org')\n"
    )
    write_files(tmp_path, {"common.py": common, "a.py": user.format("a"), "b.py": user.format("b")})
    invoke(tmp_path, "fix", "a.py", "common.py", OPT_IN)
    assert b"sla" in read_files(tmp_path)["common.py"]
    invoke(tmp_path, "fix", ".", OPT_IN)
    files = read_files(tmp_path)
    assert b"sla" not in files["common.py"] and all(b"DeadlineAlert" in files[f"{each}.py"] for each in "ab")

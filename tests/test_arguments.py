"""Argument values that are reported, since no rewrite is exact."""

import pytest
from harness import findings, write_files

GROUPS = "from airflow.operators.empty import EmptyOperator\nfrom airflow.utils.task_group import TaskGroup\n"
INNER = "EmptyOperator(task_id='a', task_group=TaskGroup('i', parent_group=parent))"


@pytest.mark.parametrize(
    ("code", "target", "said"),
    [
        ("DAG('d', default_args={'start_date': '2024-01-01'})", "3.0", ["no string"]),
        ("DAG('d', default_args={'start_date': '2024-01-01'})", "3.1", []),
        (
            f"{GROUPS}def inner(parent=None): {INNER}\nwith DAG('d'), TaskGroup('o'): inner()",
            "3.3",
            ["task ids"],
        ),
        (f"{GROUPS}def inner(parent=None): {INNER}\nwith DAG('d'): inner()", "3.3", []),
        (f"{GROUPS}with DAG('d'): TaskGroup('g', False)", "3.3", ["new order"]),
        ("title = None\nDAG('d', dag_display_name=title)", "3.3", ["Leave it out"]),
    ],
)
def test_reports(tmp_path, code, target, said):
    write_files(tmp_path, {"dag.py": f"from airflow import DAG\n{code}\n"})
    found = findings(tmp_path, "--select", "arguments", "--target", target, ".")

    assert len(found) == len(said)
    assert all(
        text in each["message"] and not each["fixable"] for text, each in zip(said, found, strict=True)
    )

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


@pytest.mark.parametrize(
    "calls",
    [
        "make('a', 5); make('b', None)",
        "make('a', 5); make('b', 5, max_active_tasks=9)",
        "make('a', 5, **load())",
    ],
)
def test_shared_code_is_rewritten_only_if_that_suits_every_dag(tmp_path, calls):
    factory = "def make(name, limit, **more): return DAG(name, max_active_runs=1, concurrency=limit, **more)"
    write_files(tmp_path, {"dag.py": f"from airflow import DAG\n{factory}\n{calls}\n"})

    assert [each["fixable"] for each in findings(tmp_path, "--select", "arguments", ".")] == [False]

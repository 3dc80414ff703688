"""A file in newer syntax is read, rewritten and guarded as on the Python that it was written for."""

import sys

import pytest

from codemods.rewrite.guard import objection
from tests.harness import findings, fixed, write_files

BEFORE = """\
from airflow import DAG, Dataset
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator

type Rows[T = int] = list[T]


def first[T: Dataset](rows: Rows[T]) -> T:
    try:
        return rows[0]
    except IndexError, KeyError:
        print(t"none in {rows}")


def report(row, **context):
    print(f"é {row["é"]} {"\\n".join(row)} {context["execution_date"]:%Y}")  # kept


with DAG("d", schedule_interval=None):
    PythonOperator(task_id=f"report_{"a"}", python_callable=report, op_args=[{}])
    BashOperator(task_id="b", bash_command=f"echo {"}".strip("}")} {{{{ execution_date }}}}")
"""
AFTER = """\
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, Asset

type Rows[T = int] = list[T]


def first[T: Asset](rows: Rows[T]) -> T:
    try:
        return rows[0]
    except IndexError, KeyError:
        print(t"none in {rows}")


def report(row, **context):
    print(f"é {row["é"]} {"\\n".join(row)} {context["logical_date"]:%Y}")  # kept


with DAG("d", schedule=None):
    PythonOperator(task_id=f"report_{"a"}", python_callable=report, op_args=[{}])
    BashOperator(task_id="b", bash_command=f"echo {"}".strip("}")} {{{{ logical_date }}}}")
"""


def test_it_is_rewritten(tmp_path):
    assert fixed(tmp_path, BEFORE) == AFTER


def test_an_ignore_comment_is_honoured(tmp_path):
    def lines(source):
        write_files(tmp_path, {"dag.py": source})
        return {each["line"] for each in findings(tmp_path)}

    ignore = "# airflow-codemods: ignore[context, run-dates]"
    assert lines(BEFORE) - lines(BEFORE.replace("# kept", ignore)) == {16}


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('row["é"]', 'other["é"]', "leave other undefined"),
        ("  # kept", "", "lose the comment"),
        ('row["é"]', 'row["é"', "would not compile"),
    ],
)
def test_it_is_guarded(old, new, fault):
    assert fault in objection("dag.py", BEFORE, BEFORE.replace(old, new))


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="the syntax is this Python's own")
def test_a_rewrite_may_not_bring_newer_syntax_in():
    assert "would not compile" in objection("dag.py", """f"{'a'}\"""", 'f"{"a"}"')

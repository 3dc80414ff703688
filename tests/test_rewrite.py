"""Mistakes that are easy to make in a migration tool, each on a small file."""

import ast

import pytest
from harness import findings, fixed


def test_a_renamed_class_leaves_no_dead_import(tmp_path):
    source = """
        from airflow.datasets import Dataset
        from airflow.operators.dummy import DummyOperator

        DummyOperator(task_id="a", outlets=[Dataset("s3://b/k")])
    """
    assert fixed(tmp_path, source) == (
        "from airflow.providers.standard.operators.empty import EmptyOperator\n"
        "from airflow.sdk import Asset\n\n"
        'EmptyOperator(task_id="a", outlets=[Asset("s3://b/k")])\n'
    )


def test_concurrency_beside_max_active_tasks_gives_one_keyword(tmp_path):
    source = """
        from airflow import DAG
        DAG("a", schedule=None, concurrency=4, max_active_tasks=6, max_active_runs=1)
    """
    assert 'DAG("a", schedule=None, max_active_tasks=4, max_active_runs=1)' in fixed(tmp_path, source)


@pytest.mark.parametrize("decorator", ["virtualenv", 'external_python(python="python")'])
def test_an_isolated_function_keeps_its_own_imports(tmp_path, decorator):
    source = f"""
        import pendulum
        from airflow.decorators import task
        from airflow.models import Variable

        @task.{decorator}
        def read():
            from airflow import models
            from airflow.utils.dates import days_ago
            return models.Variable.get("a", default_var=1), days_ago(1)

        read(), Variable, pendulum
    """
    function = next(
        node for node in ast.parse(fixed(tmp_path, source)).body if isinstance(node, ast.FunctionDef)
    )
    assert [ast.unparse(statement) for statement in function.body] == [
        "import pendulum",
        "from airflow.sdk import Variable",
        "return (Variable.get('a', default=1), pendulum.today('UTC').subtract(days=1))",
    ]


def test_variable_stays_where_setdefault_is_called(tmp_path):
    source = (
        'from airflow.models import Variable\nVariable.setdefault("a", Variable.get("b", default_var=1))\n'
    )
    assert fixed(tmp_path, source) == source


def test_an_alias_that_is_still_used_stays(tmp_path):
    source = "from airflow.decorators import task as task_decorators\ntask_decorators(print)\n"
    assert fixed(tmp_path, source) == source.replace("airflow.decorators", "airflow.sdk")


def test_a_dag_read_off_a_module_is_finished(tmp_path):
    source = 'from airflow import models\nmodels.DAG("a", schedule_interval=None)\n'
    assert fixed(tmp_path, source) == 'from airflow.sdk import DAG\nDAG("a", schedule=None)\n'


def test_a_fallback_import_is_written_once(tmp_path):
    source = """
        try:
            from airflow.operators.empty import EmptyOperator as Marker
        except ImportError:
            from airflow.operators.dummy import DummyOperator as Marker
        Marker(task_id="a")
    """
    result = fixed(tmp_path, source)
    assert (
        result.count("import") == 2
        and "providers.standard.operators.empty import EmptyOperator as Marker" in result
    )
    assert findings(tmp_path) == []


def test_a_sql_operator_loses_its_own_connection_keyword(tmp_path):
    source = """
        from airflow.providers.postgres.operators.postgres import PostgresOperator
        PostgresOperator(task_id="a", sql="select 1", postgres_conn_id="shop")
    """
    assert 'SQLExecuteQueryOperator(task_id="a", sql="select 1", conn_id="shop")' in fixed(tmp_path, source)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "from airflow import DAG\nclass Ours(DAG): ...\nOurs('a', schedule_interval=None)\n",
            "Ours('a', schedule=None)",
        ),
        (
            "from airflow import DAG\nshared = {'schedule_interval': None}\nDAG('a', **shared)\n",
            "{'schedule': None}",
        ),
        (
            "from airflow.operators.bash import *\nBashOperator(task_id='a')\n",
            "standard.operators.bash import BashOperator",
        ),
        (
            "from airflow.utils.weekday import WeekDay\n",
            "from airflow.providers.standard.utils.weekday import WeekDay",
        ),
    ],
)
def test_indirect_forms_are_found(tmp_path, source, expected):
    assert expected in fixed(tmp_path, source)


@pytest.mark.parametrize(
    ("rule", "body", "command"),
    [
        ("context", 'return context["execution_date"]', "true"),
        ("context", "pass", "echo {{ execution_date }}"),
        ("context", "pass", "load.sh"),
        ("xcom", 'return context["ti"].xcom_pull(key="grams")', "true"),
        ("context", 'return context["dag_run"].get_task_instances()', "true"),
        ("variables", 'try: Variable.get("a")\n    except KeyError: pass', "true"),
    ],
)
def test_what_loads_on_airflow_3_and_fails_when_it_runs_is_found(tmp_path, rule, body, command):
    (tmp_path / "load.sh").write_text("load {{ next_ds }}\n")
    (tmp_path / "dag.py").write_text(
        "from airflow import DAG\nfrom airflow.models import Variable\n"
        "from airflow.operators.bash import BashOperator\n"
        "from airflow.operators.python import PythonOperator\n"
        f"def work(**context):\n    {body}\n"
        'with DAG("a", schedule="@daily", catchup=False):\n'
        '    PythonOperator(task_id="work", python_callable=work)\n'
        f'    BashOperator(task_id="load", bash_command="{command}")\n'
    )
    path = "load.sh" if command == "load.sh" else "dag.py"
    assert (rule, path) in {(each["rule"], each["path"]) for each in findings(tmp_path)}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "import os; from airflow import DAG; print(os, DAG)\n",
            "import os; from airflow.sdk import DAG; print(os, DAG)\n",
        ),
        (
            "if input():\n    from airflow.utils.dates import days_ago\nprint()\n",
            "if input():\n    pass\nprint()\n",
        ),
        (
            "from airflow.models import \\\n    DAG, DagRun\nprint(DAG, DagRun)\n",
            "from airflow.models import \\\n    DagRun\nfrom airflow.sdk import DAG\nprint(DAG, DagRun)\n",
        ),
        (
            "from airflow import DAG\nfrom ours import DAG\nfrom airflow.decorators import task\n",
            "from airflow.sdk import DAG\nfrom ours import DAG\nfrom airflow.sdk import task\n",
        ),
        (
            "from airflow.datasets import Dataset\nclass Asset: ...\nprint(Dataset('a'))\n",
            "from airflow.sdk import Asset as AirflowAsset\nclass Asset: ...\nprint(AirflowAsset('a'))\n",
        ),
        (
            "from airflow.datasets import Dataset\n__all__ = ['Dataset']\n",
            "from airflow.sdk import Asset as Dataset\n__all__ = ['Dataset']\n",
        ),
    ],
)
def test_imports_in_awkward_places(tmp_path, source, expected):
    assert fixed(tmp_path, source) == expected

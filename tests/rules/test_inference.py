"""What an expression is taken to hold: rewritten if certain, reported if possible, else left alone."""

import textwrap

import pytest
from harness import findings, fixed, write_files

HEAD = """
from airflow import DAG
from airflow.hooks.base import BaseHook
from airflow.models import BaseOperator, DagBag, DagRun, TaskInstance
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
from airflow.providers.mysql.hooks.mysql import MySqlHook
from airflow.providers.postgres.hooks.postgres import PostgresHook
from sqlalchemy import create_engine, select, text
import elsewhere
from elsewhere import other
dag = DAG("d", schedule=None)
"""
TASK = "PythonOperator(task_id='work', python_callable=work, dag=dag)"
RULES = ("--select", "context,custom-operators,members,run-dates,sqlalchemy,variables,assets")
LATE = 'context["prev_start_date_success"]'


def project(body, beside=""):
    work = textwrap.indent(textwrap.dedent(body).strip(), "    ")
    return f"{HEAD}{textwrap.dedent(beside)}\ndef work(**context):\n{work}\n{TASK}\n"


REWRITTEN = [
    ('context["ti"].pool', 'context["ti"].task.pool'),
    ("print(f'{context[\"ti\"].operator}')", 'context["ti"].task.task_type}'),
    ('context["ti"].task.dag.concurrency', "dag.max_active_tasks"),
    ('context["dag_run"].dag.dag_id', 'context["dag_run"].dag_id'),
    ('link = BaseHook.get_connection("a")\nlink.get_password().strip()', "link.password.strip()"),
    ('hook = PostgresHook() if context else MySqlHook()\nhook.get_pandas_df("a")', 'hook.get_df("a")'),
    ('hook = other()\nhook = PostgresHook()\nhook.get_pandas_df("a")', 'hook.get_df("a")'),
    ('def use(hook): hook.get_pandas_df("a")\nuse(PostgresHook())', 'hook.get_df("a")'),
    ('PostgresHook("pg", schema="books").schema', 'PostgresHook("pg", database="books").database'),
    ('context["inlet_events"][context["inlets"][0]][-1].uri', "[-1].asset.uri"),
    (f"last = {LATE}\nif last is not None: pass\nreturn last is None", "if last: pass\n    return not last"),
    (f"return {LATE} is not None", f"return bool({LATE})"),
    ('with create_engine("").begin() as link: link.execute(f"a {1}")', 'link.exec_driver_sql(f"a {1}")'),
]
REPORTED = {
    "one branch is unknown": 'hook = PostgresHook() if context else other()\nhook.get_pandas_df("a")',
    "a loop replaces it": (
        'hook = PostgresHook()\nfor _ in context:\n    hook.get_pandas_df("a")\n    hook = other()'
    ),
    "a handler replaces it": (
        'try: hook = PostgresHook()\nexcept OSError: hook = other()\nhook.get_pandas_df("a")'
    ),
    "an inner function replaces it": (
        "hook = PostgresHook()\ndef swap():\n    nonlocal hook\n    hook = other()\n"
        'hook = PostgresHook()\nswap()\nhook.get_pandas_df("a")'
    ),
    "a list grows": 'found = [context["ti"]]\nfound.append(other())\nfor each in found: each.pool',
    "a helper is handed on": 'def use(hook): hook.get_pandas_df("a")\nuse(PostgresHook())\nother(use)',
    "an annotated instance may be a row": "def use(row: TaskInstance): row.pool\nuse(other())",
    "both keywords are given": 'PostgresHook(schema="a", database="b")',
    "keywords are unpacked": 'PostgresHook(schema="a", **context)',
    "a subclass passes it on": (
        "class Own(PostgresHook):\n    def __init__(self, **rest): super().__init__(**rest)\nOwn(schema='a')"
    ),
    "it is looked up with a default": 'getattr(context["ti"], "pool", None)',
    "it is assigned": 'context["ti"].pool = "a"',
    "the date is one of two": f'return ({LATE} or context["prev_end_date_success"]) is None',
    "nothing commits": 'with create_engine("").connect() as link: link.execute("a")',
    "it has parameters": 'with create_engine("").begin() as link: link.execute("a %s", 1)',
    "the URI is not declared": 'context["outlet_events"]["s3://a/b"].extra = {}',
    "a format reads it": 'return "{ti.task.dag.concurrency}".format(**context)',
    "a format reads it off a keyword": 'return "{run.external_trigger}".format(run=context["dag_run"])',
    "a format is filled in": 'key = elsewhere.strip("{execution_date}")\nreturn key.format(**context)',
}
LEFT_ALONE = {
    "another object": "other().get_pandas_df('a'), elsewhere.task.dag.concurrency",
    "it was replaced": 'hook = PostgresHook()\nhook = other()\nhook.get_pandas_df("a")',
    "a subclass has it": "class Own(PostgresHook):\n    def get_pandas_df(self): pass\nOwn().get_pandas_df()",
    "a subclass stores it": (
        "class Own(BaseOperator):\n    def set(self): self.sla = 1\n    def get(self): return self.sla"
    ),
    "a subclass takes it": (
        "class Own(PostgresHook):\n    def __init__(self, schema, **rest): pass\nOwn(schema='a')"
    ),
    "it is tested for": 'if hasattr(context["ti"], "pool"): context["ti"].pool',
    "its absence is caught": 'try: context["ti"].pool\nexcept AttributeError: pass',
    "a statement is joined": 'with create_engine("").begin() as link: link.execute(select(1).join(2))',
    "it is wrapped": 'with create_engine("").begin() as link: link.execute(text("a"))',
    "a cursor": 'PostgresHook().get_conn().cursor().execute("a")',
    "another dict": 'elsewhere.plan()["task"].run()',
    "the variables are circular": "a = b = None\nwhile a: a, b = b.pool, a.pool",
}


@pytest.mark.parametrize(("body", "expected"), REWRITTEN)
def test_a_certain_object_is_rewritten(tmp_path, body, expected):
    assert expected in fixed(tmp_path, project(body), *RULES)


@pytest.mark.parametrize("body", REPORTED.values(), ids=REPORTED)
def test_a_possible_object_is_only_reported(tmp_path, body):
    write_files(tmp_path, {"dag.py": project(body)})

    assert {each["fixable"] for each in findings(tmp_path, ".", *RULES)} == {False}


@pytest.mark.parametrize("body", LEFT_ALONE.values(), ids=LEFT_ALONE)
def test_any_other_is_left_alone(tmp_path, body):
    write_files(tmp_path, {"dag.py": project(body)})

    assert findings(tmp_path, ".", *RULES) == []


def test_a_tasks_own_argument_hides_the_contexts_key(tmp_path):
    source = project('context["dag"].concurrency').replace("dag=dag)", "dag=dag, op_kwargs={'dag': 1})")
    write_files(tmp_path, {"dag.py": source})

    assert findings(tmp_path, ".", *RULES) == []


def test_objects_are_followed_across_files_and_fixtures(tmp_path):
    files = {
        "dags/shared.py": """
            from airflow.providers.postgres.hooks.postgres import PostgresHook
            BOOKS = PostgresHook()
            class Store:
                @property
                def hook(self):
                    return BOOKS
        """,
        "dags/use.py": "import shared\nshared.BOOKS.schema\nshared.Store().hook.schema\n",
        "tests/conftest.py": """
            import pytest
            from airflow.models import DagBag
            @pytest.fixture
            def bag():
                yield DagBag("dags")
        """,
        "tests/test_all.py": """
            from unittest import mock
            def test_all(bag):
                for name, dag in bag.dags.items():
                    assert dag.schedule_interval
                with mock.patch("shared.PostgresHook.get_pandas_df"), mock.patch.object(bag, "sync_to_db"):
                    pass
        """,
    }
    write_files(tmp_path, files)

    assert [(each["path"], each["line"]) for each in findings(tmp_path, ".", *RULES)] == [
        ("dags/use.py", 2),
        ("dags/use.py", 3),
        ("tests/test_all.py", 4),
        ("tests/test_all.py", 5),
        ("tests/test_all.py", 5),
    ]


@pytest.mark.parametrize(("target", "is_told"), [("3.0", False), ("3.1", True)])
def test_a_member_is_reported_only_where_the_target_lacks_it(tmp_path, target, is_told):
    write_files(tmp_path, {"dag.py": project('context["task"].log.setLevel(1)')})

    assert bool(findings(tmp_path, ".", *RULES, "--target", target)) == is_told


@pytest.mark.parametrize(
    ("file", "pin", "severity"),
    [
        ("requirements.txt", "==2.0.3", "modernize"),
        ("requirements.txt", ">=1.30,<2", "modernize"),
        ("requirements.txt", ">=2.0.3", "breaks"),
        ("requirements.txt", "==1.10.0", "breaks"),  # has to move for Airflow 3
        ("constraints.txt", "==2.0.3", "breaks"),
    ],
)
def test_a_lost_member_is_advice_while_a_pin_holds_its_provider_back(tmp_path, file, pin, severity):
    pins = f"apache-airflow==3.3.2\napache-airflow-providers-common-sql{pin}\n"
    write_files(tmp_path, {"dags/d.py": project('PostgresHook().get_pandas_df("a")'), file: pins})

    assert [each["severity"] for each in findings(tmp_path, ".", *RULES)] == [severity]

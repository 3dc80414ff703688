"""What the params rule declines, and why."""

import textwrap

import pytest
from harness import findings, fixed, write_files

HEAD = """
from contextlib import suppress
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
"""


def source(body="pass", arguments="", rest=""):
    """A DAG whose one Python task runs `body`."""
    return (
        f"{HEAD}\ndef work(**context):\n{textwrap.indent(body, '    ')}\n\n"
        f"with DAG('d', schedule=None, {arguments}) as dag:\n"
        f"    PythonOperator(task_id='work', python_callable=work)\n{textwrap.indent(rest, '    ')}\n"
    )


def bash(command):
    return f"BashOperator(task_id='b', bash_command={command!r})"


GET = "return context['dag_run'].conf.get('k', 1)"
DECLINED = {
    "a key named like a dict's method": (
        source(rest=bash("{{ dag_run.conf['values'] | default(1) }}")),
        "values",
    ),
    "callback": (source(GET, "on_failure_callback=work"), "a DAG's callback"),
    "unresolved params": (source(GET, "params=load()"), "cannot be resolved"),
    "params used whole": (source(GET, rest=bash("{{ params | tojson }}")), "used as a whole"),
    "the DAG's params used whole": (source(GET, "params={'a': 1}", "print(list(dag.params))"), "flow"),
    "an operator's own params used whole": (
        source(
            GET,
            rest="class Post(BashOperator):\n    def execute(self, context):\n        send(self.params)\n"
            "Post(task_id='post', bash_command='true')",
        ),
        "used as a whole",
    ),
    "params that a wrapper takes out of the context": (
        source(
            "def inner(**kwargs):\n    return kwargs['dag_run'].conf.get('k', 1)\n"
            "context.pop('params')\nreturn inner(**context)"
        ),
        "hidden or out of reach",
    ),
    "params that may come through expand_kwargs": (
        source(
            rest="BashOperator.partial(task_id='b', bash_command='echo {{ dag_run.conf.get(\"k\", 1) }}')"
            ".expand_kwargs([{'params': {'k': 2}}])"
        ),
        "already declared",
    ),
    "params read with another default": (source(GET, rest=bash("{{ params.get('k', 2) }}")), "agree"),
    "broken template": (source(GET, rest=bash("{% if dag_run.conf %}")), "cannot be parsed"),
    "key that is no constant": (source("return context['dag_run'].conf.get(context['ds'])"), "computed"),
    "error suppressed": (source("with suppress(KeyError):\n    context['dag_run'].conf['k']"), "present"),
    "only tested in Jinja": (source(rest=bash("{{ dag_run.conf.k is none }}")), "do without it"),
    "native rendering": (
        source(arguments="render_template_as_native_obj=True", rest=bash("{{ dag_run.conf.k }}")),
        "do without it",
    ),
    "emptiness matters": (
        source("if context['dag_run'].conf:\n    return context['dag_run'].conf.get('k', 1)"),
        "emptiness",
    ),
    "emptiness reached through ti": (
        source(f"print(len(context['ti'].get_dagrun().conf))\n{GET}"),
        "used as a whole",
    ),
    "argument called params": (
        source(GET).replace("callable=work", "callable=work, op_kwargs={'params': 1}"),
        "hidden",
    ),
    "interpreter without Airflow": (
        source(GET)
        .replace("PythonOperator", "ExternalPythonOperator")
        .replace("=work)", "=work, expect_airflow=False)"),
        "without Airflow",
    ),
    "declared by a group": (
        source(
            GET,
            rest="from airflow.utils.task_group import TaskGroup\n"
            "with TaskGroup('g', default_args={'params': {'k': 2}}):\n"
            "    PythonOperator(task_id='inner', python_callable=work)",
        ),
        "already declared",
    ),
    "added to a task's params": (
        source(GET, rest="dag.get_task('work').params['k'] = 2"),
        "already declared",
    ),
    "the task may be skipped": (
        source(
            rest="from airflow.decorators import task\n@task.skip_if(is_holiday)\n@task\n"
            "def read(dag_run=None): return dag_run.conf['k']\nread()"
        ),
        "do without it",
    ),
    "value of params": (
        source(rest="BashOperator(task_id='b', params={'a': \"{{ dag_run.conf.get('k') }}\"})"),
        "cannot be edited",
    ),
}


@pytest.mark.parametrize(("code", "reason"), DECLINED.values(), ids=DECLINED)
def test_declines_with_a_reason(tmp_path, code, reason):
    write_files(tmp_path, {"dag.py": code})
    found = findings(tmp_path, "--select", "params", ".")

    assert not any(each["fixable"] for each in found)
    assert any(reason in each["message"] for each in found), found


VALUES = """
from collections import OrderedDict
from datetime import date, datetime, timedelta
from pathlib import Path
from airflow.decorators import dag as make
from airflow.hooks.filesystem import FSHook
from airflow.models import Param
class Plain: ...
"""
NOT_JSON = ("datetime(2024, 1, 1)", "Param(timedelta(1))", "{1}", "Path('a')", "FSHook()", "Plain()", "work")
PLACES = {
    "DAG": lambda value: source(arguments=f"params={{'k': {value}}}"),
    "default_args": lambda value: source(arguments=f"default_args={{'params': {{'k': {value}}}}}"),
    "task": lambda value: source(rest=f"BashOperator(task_id='b', params=dict(k={value}))"),
    "@dag": lambda value: f"{source()}\n@make(schedule=None)\ndef other(k={value}): ...\nother()",
}


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
def test_reports_values_that_are_not_json(tmp_path, place):
    refused = (*NOT_JSON, "[date(2024, 1, 1)]")
    values = (*refused, "(1, 2)", "{'a': [None]}", "OrderedDict(a=1)", "Param(1)", "unknown()")
    write_files(tmp_path, {f"{number}.py": VALUES + place(value) for number, value in enumerate(values)})
    found = findings(tmp_path, "--select", "params", ".")

    assert [values[int(each["path"][:-3])] for each in found] == list(refused)
    assert all(each["severity"] == "breaks" and "not JSON" in each["message"] for each in found)


def test_a_factory_that_has_its_own_use_for_the_name_params_is_left_alone(tmp_path):
    code = HEAD + "def make(name, params=()): return DAG(name, schedule=None, tags=params)\nmake('idle')\n"
    write_files(tmp_path, {"dag.py": f"{code}with make('busy'): " + bash("{{ dag_run.conf.get('k') }}")})

    [found] = findings(tmp_path, "--select", "params", ".")
    assert "also those of idle" in found["message"]


def test_declines_where_the_site_keeps_conf_out_of_params(tmp_path):
    write_files(tmp_path, {"airflow.cfg": "[core]\ndag_run_conf_overrides_params = False\n"})

    assert "Param" not in fixed(tmp_path, source(GET), "--select", "params")


def test_an_else_that_gives_the_default_blocks_nothing(tmp_path):
    body = "conf = context['dag_run'].conf\nif conf:\n    k = conf.get('k', 1)\nelse:\n    k = 1\nreturn k"

    assert "k = context['params']['k']" in fixed(tmp_path, source(body), "--select", "params")


def test_an_inner_variable_called_params_is_not_mistaken_for_them(tmp_path):
    code = source("return [dag_run.conf.get('k') for params in range(2)]")
    after = fixed(tmp_path, code.replace("**context", "dag_run, params"), "--select", "params")

    assert "[params['k'] for" not in after


@pytest.mark.parametrize(
    ("sent", "declared"), [("2", "Param(1, type='integer')"), ("'{{ ds }}'", "Param(1)")]
)
def test_a_type_is_declared_only_if_triggers_send_it(tmp_path, sent, declared):
    trigger = f"TriggerDagRunOperator(task_id='t', trigger_dag_id='d', conf={{'k': {sent}}})"

    assert declared in fixed(tmp_path, source(GET, rest=trigger), "--select", "params", "--typed-params")


def test_a_file_that_an_unseen_task_may_render_is_left_alone(tmp_path):
    hidden = (
        "from airflow import DAG\nfrom vendor import add\nadd(DAG('e', schedule=None), script='run.sh')\n"
    )
    files = {"dag.py": source(rest=bash("run.sh")), "run.sh": "echo {{ dag_run.conf.get('k') }}"}
    write_files(tmp_path, files)
    assert [each["fixable"] for each in findings(tmp_path, "--select", "params", ".")] == [True]

    write_files(tmp_path, {"other.py": hidden})
    assert [each["fixable"] for each in findings(tmp_path, "--select", "params", ".")] == [False]

"""What the branch rule makes of code that the corpus does not hold."""

import pytest
from harness import findings, fixed, write_files

SOURCE = """
from airflow import DAG
from airflow.operators.python import BranchPythonOperator, PythonOperator
import outside

def choose({parameters}):
    return "ship"

with DAG("example", schedule=None, default_args={defaults}):
    {code}
"""
CALL = 'BranchPythonOperator(task_id="pick", python_callable=choose{})'


def source(parameters="", arguments="", defaults="{}", code="pick = {}"):
    return SOURCE.format(parameters=parameters, defaults=defaults, code=code.format(CALL.format(arguments)))


DECLINED = {
    "default_args cannot be resolved": source("limit=1", defaults="outside.DEFAULTS"),
    "would fill the parameter run_id": source("run_id", defaults='{"run_id": "old"}'),
    "would not take op_kwargs from default_args": source("size=1", defaults='{"op_kwargs": {"size": 2}}'),
    "nothing is seen to supply the parameter size": source("size"),
    "op_args does not fit": source("size", ", op_args=[1, 2]"),
    "op_args is no list": source("size", ', op_args="{{ params.sizes }}"'),
    "op_kwargs is no dict": source("**rest", ", op_kwargs=outside.load()"),
    "may hold keys that choose does not take": source("size", ', op_kwargs={"size": 1, **outside.MORE}'),
    "cannot all be resolved": source("", ", **outside.OPTIONS"),
    "is no longer a context key": source("next_ds"),
}


@pytest.mark.parametrize(("said", "code"), DECLINED.items(), ids=DECLINED)
def test_says_why_an_operator_stays(tmp_path, said, code):
    write_files(tmp_path, {"dag.py": code})
    (finding,) = findings(tmp_path, ".", "--select", "branch")

    assert said in finding["message"]
    assert not finding["fixable"]


@pytest.mark.parametrize(("target", "fixable"), [("3.1", False), ("3.2", True)])
def test_a_context_key_before_a_required_parameter_needs_airflow_3_2(tmp_path, target, fixable):
    write_files(tmp_path, {"dag.py": source("ti, size", ', op_kwargs={"size": 1}')})
    (finding,) = findings(tmp_path, ".", "--select", "branch", "--target", target)

    assert finding["fixable"] == fixable


@pytest.mark.parametrize(
    "code",
    ["outside.Step() >> {}", "outside.register({})", "pick = {}; print(pick.task_id)", "picks = {{1: {}}}"],
)
def test_stays_an_operator_for_code_that_may_need_one(tmp_path, code):
    assert "choose().operator" in fixed(tmp_path, source(code=code), "--select", "branch")


def test_stays_an_operator_for_its_own_callback(tmp_path):
    code = source(arguments=", on_failure_callback=lambda context: print(pick.task_id)")
    assert ".operator\n" in fixed(tmp_path, code, "--select", "branch")


def test_unknown_keys_may_go_to_a_function_that_takes_any(tmp_path):
    code = source("ti, **rest", ', op_kwargs={"size": 1, **outside.MORE}')

    assert 'choose(**{"size": 1, **outside.MORE})' in fixed(tmp_path, code, "--select", "branch")


def test_a_class_that_is_chosen_elsewhere_is_not_replaced(tmp_path):
    code = source(code="for kind in (BranchPythonOperator, PythonOperator):")
    code += "        kind(task_id=kind.__name__, python_callable=choose)\n"

    assert "task.branch" not in fixed(tmp_path, code, "--select", "branch")

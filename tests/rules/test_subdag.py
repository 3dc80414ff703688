"""The SubDAGs that have to stay. Real Airflow judges those that become groups, in corpus/subdag_groups."""

import pytest
from harness import findings, fixed

SOURCE = """
from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.operators.bash import BashOperator
from airflow.operators.python import BranchPythonOperator, PythonOperator, ShortCircuitOperator
from airflow.operators.subdag import SubDagOperator
from airflow.sensors.external_task import ExternalTaskSensor
from elsewhere import tell

def skip():
    raise AirflowSkipException

def B(name, command="true", **more):
    return BashOperator(task_id=name, bash_command=command, **more)

def inner(name):
    with DAG(name, {of_subdag}) as sub:
        {inside}
    return sub

with DAG("p", schedule=None, {of_parent}):
    B("before") >> SubDagOperator(task_id="x", subdag=inner("p.x"), {of_operator}) >> B("after", {of_after})
    {beside}
"""
PLAIN = dict.fromkeys(("of_subdag", "of_parent", "of_operator", "of_after", "beside"), "") | {
    "inside": "B('a')"
}
PULL = "B('b', '{{ ti.xcom_pull(task_ids=\"a\") }}')"
STAYING = [
    ({"of_subdag": "user_defined_macros={'a': 1}"}, "a group has no user_defined_macros"),
    ({"of_subdag": "default_args={'start_date': '2024-01-01'}"}, "no date as a string"),
    ({"of_operator": "conf={'a': 1}"}, "a group has no conf"),
    ({"of_operator": "on_failure_callback=tell"}, "a group has no on_failure_callback"),
    ({"of_parent": "default_args={'env': {}}"}, "the parent's env"),
    ({"of_parent": "render_template_as_native_obj=True"}, "the parent's render_template_as_native_obj"),
    ({"inside": "B('a', '{{ dag_run.conf }}')"}, "read a conf"),
    ({"inside": "B('a'); tell(sub)"}, "not simply made"),
    ({"inside": "(lambda dag: B('a', dag=dag))(dag=sub)"}, "passed on to other code"),
    ({"inside": "B('a', trigger_rule='one_success')"}, "apply to the tasks before the group"),
    ({"inside": "B('a') >> B('b', trigger_rule='one_failed')"}, "b could now run"),
    ({"inside": "B('a'); B('b')", "of_after": "trigger_rule='one_success'"}, "each of the last tasks"),
    ({"inside": "ShortCircuitOperator(task_id='a', python_callable=tell) >> B('b')"}, "a skip by a"),
    (
        {"inside": "BranchPythonOperator(task_id='a', python_callable=tell) >> [B('b'), B('c')]"},
        "a skip by a",
    ),
    ({"inside": "PythonOperator(task_id='a', python_callable=skip)"}, "a skip by a"),
    ({"inside": f"B('a') >> {PULL}", "beside": "B('a')"}, "not unique"),
    ({"beside": "B('c', '{{ ti.xcom_pull(\"a\", dag_id=\"p.x\") }}')"}, "an xcom_pull names a DAG"),
    ({"beside": "ExternalTaskSensor(task_id='w', external_dag_id='p.x')"}, "w waits for it"),
    ({"beside": "ExternalTaskSensor(task_id='v', external_dag_id='p', external_task_ids=['x'])"}, "v waits"),
    ({"beside": "alone = inner('alone')"}, "has to stay one"),
]


@pytest.mark.parametrize(("changes", "reason"), STAYING, ids=[each[1] for each in STAYING])
def test_stays_where_a_group_would_differ(tmp_path, changes, reason):
    after = fixed(tmp_path, SOURCE.format(**PLAIN | changes))
    (message,) = (each["message"] for each in findings(tmp_path) if each["rule"] == "subdag")
    assert "TaskGroup" not in after and reason in message


@pytest.mark.parametrize(("inside", "keeps_ids"), [("B('a')", False), (f"B('a') >> {PULL}", True)])
def test_tasks_keep_their_ids_only_where_code_names_them(tmp_path, inside, keeps_ids):
    after = fixed(tmp_path, SOURCE.format(**PLAIN | {"inside": inside}))
    assert "SubDagOperator" not in after and ("prefix_group_id=False" in after) == keeps_ids

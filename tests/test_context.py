"""Code that the context and xcom rules must report, and must not rewrite."""

import pytest
from harness import findings, write_files

HEAD = """
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
dag = DAG('d', schedule='@daily')
"""
TASK = "PythonOperator(task_id='work', python_callable=work, dag=dag)"
REPORTED = {
    "a caller passes the parameter": f"""
def work(execution_date): print(execution_date)
def other(): work(execution_date=1)
{TASK}""",
    "a caller passes its own dict": f"""
def helper(context): return context['execution_date']
def work(**context): helper(context)
def other(): helper({{'execution_date': 1}})
{TASK}""",
    "locals() reads the parameter": f"""
def work(execution_date): return '{{execution_date}}'.format(**locals())
{TASK}""",
    "the function sets the key": f"""
def work(**context):
    context['execution_date'] = 1
    return context['execution_date']
{TASK}""",
    "the key is popped": f"""
def work(**context): return context.pop('execution_date')
{TASK}""",
    "the template may set the name": """
BashOperator(task_id='b', dag=dag, bash_command='{% if x %}{% set next_ds = 1 %}{% endif %}{{ next_ds }}')""",
    "the text is changed later": """
COMMAND = '{{ yesterday_ds }}'
BashOperator(task_id='b', dag=dag, bash_command=COMMAND.replace('-', '_'))""",
    "the project renders it with the context": f"""
def work(**context): return Template('{{{{ execution_date }}}}').render(**context)
{TASK}""",
    "a Python task is only given the file's name": """
PythonOperator(task_id='work', python_callable=lambda path: path, op_args=['query.sql'], dag=dag)""",
    "two tasks push the key": f"""
def push(ti): ti.xcom_push('k', 1)
def work(ti): return ti.xcom_pull(key='k')
for name in 'ab': PythonOperator(task_id=name, python_callable=push, dag=dag)
{TASK}""",
    "the ids are a comprehension": f"""
def work(ti): return ti.xcom_pull(task_ids=[f'part_{{n}}' for n in range(3)])
{TASK}""",
}


@pytest.mark.parametrize("code", REPORTED.values(), ids=REPORTED)
def test_reports_without_rewriting(tmp_path, code):
    query = {"query.sql": "select '{{ execution_date }}'"} if "query.sql" in code else {}
    write_files(tmp_path, {"dag.py": HEAD + code, **query})

    assert {each["fixable"] for each in findings(tmp_path, "--select", "context,xcom", ".")} == {False}


@pytest.mark.parametrize(
    ("expression", "severities"),
    [
        ("context['ds']", ["breaks"]),
        ("context['dag_run'].logical_date", ["breaks"]),
        ("context['dag_run'].logical_date or context['dag_run'].run_after", []),
        ("context.get('ds') or 'today'", []),
    ],
)
def test_dates_in_asset_runs_are_reported_unless_there_is_a_fallback(tmp_path, expression, severities):
    head = "from airflow.datasets import Dataset" + HEAD.replace("'@daily'", "[Dataset('a')]")
    write_files(tmp_path, {"dag.py": f"{head}def work(**context): return {expression}\n{TASK}"})

    assert [each["severity"] for each in findings(tmp_path, "--select", "run-dates", ".")] == severities

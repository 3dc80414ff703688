"""Code that the context and xcom rules must report, and must not rewrite."""

import pytest
from harness import findings, fixed, write_files

HEAD = """
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
dag = DAG('d', schedule='@daily')
"""
TASK = "PythonOperator(task_id='work', python_callable=work, dag=dag)"
REPORTED = {
    "only one of two tasks gives the key": f"""
def work(**context): return context['execution_date']
PythonOperator(task_id='own', python_callable=work, op_kwargs={{'execution_date': 1}}, dag=dag)
{TASK}""",
    "the run's parameter is given another value": f"""
def work(ti):
    ti = other_object() or ti
    return ti.execution_date
{TASK}""",
    "a task fills the same text in by hand": f"""
QUERY = 'select {{{{ execution_date }}}}'
def work(): return QUERY.replace('{{{{ execution_date }}}}', 'today')
BashOperator(task_id='b', dag=dag, bash_command=QUERY)
{TASK}""",
    "the DAG's Jinja has other delimiters": """
other = DAG('e', schedule=None, jinja_environment_kwargs={'variable_start_string': '[['})
BashOperator(task_id='b', dag=other, bash_command='{{ next_ds }}')""",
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
    "the ids are a tuple": f"""
IDS = ('a', 'b')
def work(ti): return ti.xcom_pull(task_ids=IDS)
{TASK}""",
    "the source is in a mapped group": f"""
from airflow.decorators import task_group
@task_group
def each(item): BashOperator(task_id='b', bash_command=item)
with dag: each.expand(item=['a', 'b'])
def work(ti): return ti.xcom_pull(task_ids='each.b', default=1)
{TASK}""",
    "the context fills a % format": f"""
def work(**context): return '%(execution_date)s' % context
{TASK}""",
    "the context fills format_map": f"""
def work(**context): return '{{next_ds}}'.format_map(context)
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


@pytest.mark.parametrize(
    ("schedule", "expression", "is_reported"),
    [
        ("'@daily'", "context['run_id'].split('__')[1]", True),
        ("'@daily'", "context['dag_run'].run_id.replace('scheduled__', '')", True),
        ("'@daily'", """\"{{ run_id.split('__')[-1] }}\"""", True),
        ("'@daily'", "context['run_id'].split('__')[0]", False),
        ("'@daily'", "context['run_id'].replace(':', '__')", False),
        ("None", "context['run_id'].split('__')[1]", False),
    ],
)
def test_a_date_cut_out_of_the_run_id_is_reported(tmp_path, schedule, expression, is_reported):
    head = HEAD.replace("'@daily'", schedule)
    write_files(tmp_path, {"dag.py": f"{head}def work(**context): return {expression}\n{TASK}"})

    assert len(findings(tmp_path, "--select", "run-dates", ".")) == is_reported


def test_the_run_of_another_task_instance_is_not_taken_for_the_tasks_own(tmp_path):
    code = f"def work(ti):\n    ti = other()\n    return ti.dag_run.conf.get('k')\n{TASK}"

    assert "return ti.dag_run.conf.get('k')" in fixed(tmp_path, HEAD + code)


def test_a_function_on_one_line_is_rewritten_in_place(tmp_path):
    code = f"def work(yesterday_ds): return yesterday_ds\n{TASK}"

    assert "return (logical_date.subtract(days=1)" in fixed(tmp_path, HEAD + code, "--select", "context")


@pytest.mark.parametrize(
    ("value", "is_wrapped"),
    [
        *((each, True) for each in ("len(rows)", "total", "last + 1", "datetime.now()")),
        *((each, False) for each in ("last", "text", "last + '!'", "datetime.now().isoformat()", "'%d' % 1")),
    ],
)
def test_a_variable_is_given_a_string(tmp_path, value, is_wrapped):
    code = f"""
        from airflow.models import Variable
        def work(rows, last):
            total = 0
            total += 1
            text = 0
            text = last.upper()
            Variable.set('k', {value})
    """

    assert (f"str({value})" in fixed(tmp_path, code, "--select", "variables")) == is_wrapped

"""Code that the context and xcom rules must report, and must not rewrite."""

import pytest
from harness import findings, fixed, invoke, write_files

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
    "the context fills a % format": f"""
def work(**context): return '%(execution_date)s' % context
{TASK}""",
    "the context fills format_map": f"""
def work(**context): return '{{next_ds}}'.format_map(context)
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


def messages(folder, code, rule, head=HEAD):
    write_files(folder, {"dag.py": head + code})
    return [each["message"] for each in findings(folder, "--select", rule, ".") if not each["fixable"]]


@pytest.mark.parametrize(
    ("schedule", "body", "is_reported"),
    [
        ("None", "return context['ds'] if context['run_id'].startswith('scheduled_') else 1", False),
        ("None", "return 1 if context['run_id'].startswith('scheduled_') else context['ds']", True),
        ("None", "return context['ds'] if not context['dag_run'].external_trigger else 1", False),
        ("None", "return context['ds'] if context['dag_run'].run_type != 'scheduled' else 1", True),
        ("None", "day = context.get('ds')\n    return day.upper() if day else 1", False),
        ("None", "return [context['ds'] for run in runs() if run.run_type == 'scheduled']", True),
        (
            "[Dataset('a')]",
            "if context['dag_run'].run_type == 'asset_triggered': return\n    context['ds']",
            False,
        ),
        (
            "[Dataset('a')]",
            "kind = getattr(context['dag_run'].run_type, 'value', context['dag_run'].run_type)\n"
            "    if kind == 'asset_triggered':\n        try: return day()\n        except KeyError: raise\n"
            "    context['ds']",
            False,
        ),
        ("[Dataset('a')]", "if context['dag_run'].external_trigger: return\n    context['ds']", True),
    ],
)
def test_a_date_is_no_alarm_where_a_run_without_one_cannot_get(tmp_path, schedule, body, is_reported):
    head = "from airflow.datasets import Dataset" + HEAD.replace("'@daily'", schedule)

    assert (
        len(messages(tmp_path, f"def work(**context):\n    {body}\n{TASK}", "run-dates", head)) == is_reported
    )


@pytest.mark.parametrize(
    ("date", "count"), [(", logical_date='{{ ds }}'", 0), ("", 0), (", logical_date=None", 1)]
)
def test_a_dag_that_the_project_triggers_has_the_date_that_it_is_given(tmp_path, date, count):
    code = f"""
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
TriggerDagRunOperator(task_id='go', trigger_dag_id='second', dag=dag{date})
second = DAG('second', schedule=None)
BashOperator(task_id='b', dag=second, bash_command='{{{{ ds }}}} {{{{ params.a }}}} {{{{ ts }}}}')
"""

    assert len(messages(tmp_path, code, "run-dates")) == count


def test_a_guarded_next_date_gains_no_second_condition(tmp_path):
    code = (
        """BashOperator(task_id='b', dag=dag, bash_command="{{ next_ds if 'scheduled' in run_id else 1 }}")"""
    )

    assert "{{ data_interval_end | ds if 'scheduled' in run_id else 1 }}" in fixed(
        tmp_path, HEAD + code, "--catchup-by-default"
    )


@pytest.mark.parametrize(
    ("schedule", "step"),
    [
        *(("'0 3 * * *'", "days=1"), ("'*/15 * * * *'", "minutes=15"), ("'0 0 * * MON'", "days=7")),
        *(("'@quarterly'", "months=3"), ("timedelta(hours=5)", "hours=5")),
        *(
            (each, None)
            for each in ("'0 3 * * 1-5'", "'0 */5 * * *'", "'0 0 31 * *'", "'0 0 * * 1#2'", "'0 0 */2 * *'")
        ),
        ("'@daily', start_date=pendulum.datetime(2024, 1, 1, tz='Europe/Oslo')", None),
    ],
)
def test_the_previous_date_is_written_only_where_runs_are_evenly_spaced(tmp_path, schedule, step):
    head = "import pendulum\nfrom datetime import timedelta" + HEAD.replace("'@daily'", schedule)
    code = "BashOperator(task_id='b', dag=dag, bash_command='{{ prev_ds }}')"

    after = fixed(tmp_path, head + code, "--select", "context,schedule", "--no-catchup-by-default")

    assert (f"logical_date.subtract({step})" if step else "{{ prev_ds }}") in after


def test_a_variable_that_only_served_a_rewrite_goes(tmp_path):
    code = f"def work(**context):\n    ti = context['ti']\n    return ti.execution_date\n{TASK}"

    assert "(**context):\n    return context['logical_date']\n" in fixed(
        tmp_path, HEAD + code, "--select", "context"
    )


def test_a_getattr_with_a_default_does_not_block(tmp_path):
    write_files(tmp_path, {"dag.py": f"{HEAD}def work(ti): return getattr(ti, 'job_id', None)\n{TASK}"})

    assert [each["severity"] for each in findings(tmp_path, "--select", "context", ".")] == ["modernize"]


@pytest.mark.parametrize(
    "body",
    [
        "return [each.start_date for each in dag_run.get_task_instances()]",
        "return send(dag_run.get_task_instances())",
        "for each in dag_run.get_task_instances(): each.state = 'failed'",
        "for each in dag_run.get_task_instances(): send(each)",
        "return [each for each in dag_run.get_task_instances() if each.state]",
        "return 1 if dag_run.get_task_instance('a') else 2",
        "return dag_run.get_task_instance('a', map_index=1).state",
        "return [each.task_id for each in (other() or dag_run).get_task_instances()]",
    ],
)
def test_task_instances_stay_where_more_than_airflow_tells_may_be_read(tmp_path, body):
    assert len(messages(tmp_path, f"def work(dag_run, ti):\n    {body}\n{TASK}", "context")) == 1


PULLS_IN_DOUBT = {
    "the later push may not happen": "def b(ti):\n    if ti: ti.xcom_push('k', 2)\n[A >> B >> W]",
    "both push side by side": "def b(ti): ti.xcom_push('k', 2)\n[[A, B] >> W]",
    "the puller runs even if the later push fails": "def b(ti): ti.xcom_push('k', 2)\n[A >> B >> W_DONE]",
    "a returned dict may be spread": (
        "def b(ti): return {'k': 2}\n"
        "dag = DAG('e', default_args={'multiple_outputs': other()})\n[A >> B >> W]"
    ),
    "a key is computed": "def b(ti): ti.xcom_push(other(), 2)\n[A >> B >> W]",
    "a wrapper's key is computed": (
        "def push(ti, key): ti.xcom_push(key, 2)\ndef b(ti): push(ti, other())\n[A >> B >> W]"
    ),
    "a wrapper escapes": "def push(ti, key): ti.xcom_push(key, 2)\ndef b(ti): other(push)\n[A >> B >> W]",
    "the pusher also runs out of sight": "import elsewhere\nelsewhere.add(dag, a)\n[A >> W]",
}


@pytest.mark.parametrize("code", PULLS_IN_DOUBT.values(), ids=PULLS_IN_DOUBT)
def test_a_pull_names_no_task_while_another_may_have_pushed_last(tmp_path, code):
    made = "PythonOperator(task_id='{0}', python_callable={0}, dag=dag{1})".format
    for mark, task in (("W_DONE", made("work", ", trigger_rule='all_done'")), ("W", made("work", ""))):
        code = code.replace(f">> {mark}]", f">> {task}]")
    code = code.replace("[A", "[" + made("a", "")).replace(" B", " " + made("b", ""))
    functions = "def a(ti): ti.xcom_push('k', 1)\ndef work(ti): return ti.xcom_pull(key='k')\n"

    assert len(messages(tmp_path, functions + code, "xcom")) == 1


@pytest.mark.parametrize(("key", "is_rewritten"), [("weight", True), ("pod_name", False)])
def test_a_providers_operator_is_in_the_way_only_of_its_own_keys(tmp_path, key, is_rewritten):
    code = f"""
from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
def weigh(ti): ti.xcom_push('{key}', 1)
def work(ti): return ti.xcom_pull(key='{key}')
first = PythonOperator(task_id='weigh', python_callable=weigh, dag=dag)
first >> KubernetesPodOperator(task_id='p', dag=dag) >> {TASK}"""

    assert ("task_ids='weigh'" in fixed(tmp_path, HEAD + code, "--select", "xcom")) == is_rewritten


def test_a_callback_may_pull_what_its_own_task_returned(tmp_path):
    code = """
from airflow.decorators import task
def note(context): print(context['ti'].xcom_pull(key='label'))
@task(multiple_outputs=True, on_success_callback=note, dag=dag)
def bottle(): return {'label': 'plum'}
bottle()"""
    write_files(tmp_path, {"dag.py": HEAD + code})

    assert findings(tmp_path, "--select", "xcom", ".") == []


SHAPES = {
    "it is in a long f-string": f"""
def work(ti): return f"{"long " * 20}{{len(ti.xcom_pull(task_ids=['a', 'b']))}}"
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
    "the ids are a comprehension": f"""
def work(ti): return ti.xcom_pull(task_ids=[f'part_{{n}}' for n in range(3)])
{TASK}""",
}


@pytest.mark.parametrize("code", SHAPES.values(), ids=SHAPES)
def test_a_pull_of_several_values_leaves_out_the_gaps(tmp_path, code):
    assert "if each is not None]" in fixed(tmp_path, HEAD + code, "--select", "xcom")


def test_code_for_airflow_3_keeps_the_gaps_in_its_pulls(tmp_path):
    code = f"def work(ti): return dict(zip('ab', ti.xcom_pull(task_ids=['a', 'b'])))\n{TASK}"

    assert "is not None" not in fixed(tmp_path, HEAD + code, "--select", "xcom", "--no-assume-airflow2")


def test_a_file_that_is_all_comments_is_read(tmp_path):
    write_files(tmp_path, {"old.py": "# ti.xcom_pull(task_ids=['a', 'b'])\n# run.get_task_instance('a')\n"})

    assert invoke(tmp_path, "check", ".").exit_code == 0

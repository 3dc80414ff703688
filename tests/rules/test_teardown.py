"""What the teardown rule makes of code that the corpus does not hold."""

import textwrap

import pytest
from harness import findings, fixed, write_files

HEADER = """
import os
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator, ShortCircuitOperator
from airflow.providers.amazon.aws.operators.emr import EmrCreateJobFlowOperator, EmrTerminateJobFlowOperator
from airflow.providers.google.cloud.operators import bigquery, dataproc
import outside

def step(task_id, **options):
    return BashOperator(task_id=task_id, bash_command="run", **options)

def last(task_id, **options):
    return BashOperator(task_id=task_id, bash_command="run", trigger_rule="all_done", **options)

with DAG("example", start_date=datetime(2024, 1, 1), schedule=None):
"""


def source(body):
    return HEADER + textwrap.indent(textwrap.dedent(body), "    ")


def messages(folder, body):
    write_files(folder, {"dag.py": source(body)})
    return [each["message"] for each in findings(folder, ".", "--select", "teardown")]


@pytest.mark.parametrize(
    "name",
    [
        *("cleanup", "clean_up", "tearDown", "delete-cluster", "drop_invoices", "remove_tmp_files"),
        *("terminate_instance", "revoke_inbound_rules", "cleanup_data", "cleanup_and_notify", "stop_server"),
    ],
)
def test_a_cleanup_is_known_by_its_name(tmp_path, name):
    (message,) = messages(tmp_path, f'work = step("work")\nend = last("{name}")\nwork >> end')

    assert f"{name} can be a teardown" in message


@pytest.mark.parametrize(
    "name",
    [
        *("end", "send_cleanup_report", "trigger_cleanup_dag", "cleanup_status", "clean_customer_data"),
        *(
            "drop_duplicates",
            "remove_null_values",
            "stop_timer",
            "close_ticket",
            "release_notes",
            "dropbox_sync",
        ),
    ],
)
def test_other_work_is_left(tmp_path, name):
    found = messages(tmp_path, f'work = step("work")\nend = last("{name}")\nwork >> end')

    assert not any("can be a teardown" in message for message in found)


@pytest.mark.parametrize(
    ("create", "delete"),
    [
        ('EmrCreateJobFlowOperator(task_id="up")', 'EmrTerminateJobFlowOperator(task_id="down", {rule})'),
        (
            'dataproc.DataprocCreateClusterOperator(task_id="up", cluster_name="north")',
            'dataproc.DataprocDeleteClusterOperator(task_id="down", cluster_name="north", {rule})',
        ),
        (
            'bigquery.BigQueryCreateEmptyDatasetOperator(task_id="up", dataset_id="stage")',
            'bigquery.BigQueryDeleteDatasetOperator(task_id="down", dataset_id="stage", {rule})',
        ),
    ],
)
def test_provider_classes_pair(tmp_path, create, delete):
    delete = delete.format(rule='trigger_rule="all_done"')
    (message,) = messages(tmp_path, f'up = {create}\nwork = step("work")\nup >> work >> {delete}')

    assert "paired with up." in message


@pytest.mark.parametrize(
    ("create", "delete", "is_paired"),
    [
        ("setup_env", "cleanup", True),
        ("setup", "cleanup_workspace", True),
        ("create_tmp_dir", "cleanup", True),
        ("scale_up_cluster", "scale_down_cluster", True),
        ("create_table", "cleanup", False),
        ("setup_invoices", "cleanup", False),
    ],
)
def test_names_pair(tmp_path, create, delete, is_paired):
    (message,) = messages(
        tmp_path, f'up = step("{create}")\nend = last("{delete}")\nup >> step("work") >> end'
    )

    assert (f"paired with {create}." in message) == is_paired


SAID = {
    "inside another setup's scope": (
        'step("mount").as_setup() >> step("create_pool") >> step("work") >> last("delete_pool")',
        "only if the setup mount succeeds",
    ),
    "made in a comprehension": (
        """
        ups = {key: step(f"create_pool_{key}") for key in "ab"}
        downs = {key: BashOperator(task_id=f"delete_pool_{key}", trigger_rule="all_done") for key in "ab"}
        for key in ups:
            ups[key] >> step(f"work_{key}") >> downs[key]
        """,
        "teardown",
    ),
    "another cluster": (
        """
        up = dataproc.DataprocCreateClusterOperator(task_id="up", cluster_name="north")
        delete = dataproc.DataprocDeleteClusterOperator
        up >> delete(task_id="down", cluster_name="south", trigger_rule="all_done")
        """,
        "no task upstream is clearly its creator",
    ),
    "a waiter is no creator": (
        'wait = step("wait_for_cluster_start")\nend = last("delete_cluster")\nwait >> end',
        "no task upstream is clearly its creator",
    ),
    "a folder that is used before its supposed creator": (
        """
        fetch = PythonOperator(task_id="fetch", python_callable=print, op_args=["/tmp/maps"])
        make = PythonOperator(task_id="create_tiles", python_callable=print, op_args=["/tmp/maps"])
        end = PythonOperator(
            task_id="cleanup", python_callable=print, op_args=["/tmp/maps"], trigger_rule="all_done"
        )
        fetch >> make >> end
        """,
        "no task upstream is clearly its creator",
    ),
    "a table that one makes and the other drops": (
        """
        up = outside.SqlOperator(task_id="begin", sql=["CREATE TEMP TABLE t_{{ ds }} (a int)"])
        end = outside.SqlOperator(task_id="finish", sql="drop table t_{{ ds }};", trigger_rule="all_done")
        work = step("work")
        up >> work >> end
        """,
        "paired with begin",
    ),
    "a later step with a closer name": (
        """
        up, more, end = step("create_gpu_cluster"), step("prepare_cluster"), last("delete_cluster")
        up >> more >> end
        """,
        "paired with create_gpu_cluster",
    ),
    "a wait in the creator": (
        'up = step("create_pool", wait_for_completion=True)\ndown = last("delete_pool")\n'
        'up >> step("work") >> down',
        "paired with create_pool",
    ),
    "no work after the creator": ('step("create_pool") >> last("delete_pool")', "It is unpaired"),
    "a product of the work": (
        'step("create_final_table") >> step("work") >> last("drop_table")',
        "It is unpaired",
    ),
    "a creator under a constant": (
        """
        WITH_POOL = True
        work = step("work")
        if WITH_POOL:
            up = BashOperator(task_id="create_pool", bash_command="run")
            up >> work
        work >> BashOperator(task_id="delete_pool", bash_command="run", trigger_rule="all_done")
        """,
        "It is unpaired",
    ),
    "a short circuit that also skips the setup": (
        """
        gate = ShortCircuitOperator(task_id="gate", python_callable=bool)
        up, work, end = step("create_pool"), step("work"), last("delete_pool")
        gate >> up >> work >> end
        """,
        "the short circuit gate skips it",
    ),
    "a short circuit before an unpaired cleanup": (
        """
        gate = ShortCircuitOperator(task_id="gate", python_callable=bool)
        up, work, end = step("create_pool", execution_timeout=5), step("work"), last("delete_pool")
        gate >> up >> work >> end
        """,
        "the short circuit gate skips it today",
    ),
    "work from a library": (
        'up, end = step("create_pool"), last("delete_pool")\nup >> outside.models() >> end',
        "code that cannot be followed",
    ),
    "a wrong comment": (
        'work = step("work")\nend = last("finish")  # airflow-codemods: setup=lease\nwork >> end',
        "names lease, which is no task upstream",
    ),
    "a comment that names none": (
        'up = step("create_pool")\nend = last("delete_pool")  # airflow-codemods: setup=none\nup >> end',
        "It is unpaired",
    ),
    "one call for a cleanup and a notice": (
        """
        work = step("work")
        for name in ("cleanup", "notify"):
            work >> BashOperator(task_id=name, bash_command="run", trigger_rule="all_done")
        """,
        "does not become a teardown",
    ),
}


@pytest.mark.parametrize(("body", "said"), SAID.values(), ids=SAID)
def test_says_what_it_decided(tmp_path, body, said):
    (message,) = messages(tmp_path, body)

    assert said in message


def test_tasks_that_a_generator_yields_under_conditions_are_all_seen(tmp_path):
    code = """
        import os
        from airflow import DAG
        from airflow.operators.bash import BashOperator
        from airflow.operators.python import ShortCircuitOperator

        def steps():
            if os.getenv("GUARDED"):
                yield ShortCircuitOperator(task_id="guard", python_callable=bool)
            else:
                yield BashOperator(task_id="warm", bash_command="true")
            yield BashOperator(task_id="work", bash_command="true")

        with DAG("d", schedule=None):
            list(steps()) >> BashOperator(task_id="cleanup", bash_command="true", trigger_rule="all_done")
    """
    write_files(tmp_path, {"dag.py": code})

    [found] = findings(tmp_path, "--select", "teardown", ".")
    assert "the short circuit guard" in found["message"]


def test_the_leaf_takes_no_id_that_is_in_use(tmp_path):
    body = """
    step("work_done")
    work = step("work")
    work >> BashOperator(task_id="cleanup", bash_command="run", trigger_rule="all_done")
    """

    assert 'EmptyOperator(task_id="work_done_cleanup")' in fixed(
        tmp_path, source(body), "--select", "teardown"
    )


def test_a_function_that_is_called_twice_is_marked_at_each_call(tmp_path):
    body = """
    @task(trigger_rule="all_done")
    def cleanup():
        pass

    first, second = step("first"), step("second")
    first >> cleanup()
    second >> cleanup()
    """
    after = fixed(tmp_path, source(body), "--select", "teardown")

    assert after.count("cleanup().as_teardown(") == 2
    assert "@teardown" not in after

"""A group class that wires its own members, a mapped group, and a resource that is made twice."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, TaskGroup, setup, task, task_group, teardown


class Phase(TaskGroup):
    """Starts with a task of its own."""

    def __enter__(self):
        group = super().__enter__()
        self.opener = BashOperator(task_id="begin", bash_command="echo", trigger_rule="all_done")
        return group

    def __exit__(self, *error):
        members = set(self.children.keys())
        for child in self.children.values():
            if child is not self.opener and not child.upstream_task_ids & members:
                child.set_upstream(self.opener)
        return super().__exit__(*error)

    def add(self, node):
        print("adding", node.node_id)
        return super().add(node)


@setup
@task
def create_rack(size):
    return size


@task
def dry(rack):
    return rack


@teardown(on_failure_fail_dagrun=True)
@task
def delete_rack(rack):
    return rack


@task_group
def batch(size):
    rack = create_rack(size)
    delete_rack_task = delete_rack(rack)
    # Clean up even if the setup failed, as it may have left something behind.
    delete_rack_task.operator.trigger_rule = "all_done"
    # work_done fails the run when the work failed but its teardown succeeded.
    dry(rack) >> [delete_rack_task, EmptyOperator(task_id="work_done")]


with DAG("teardown_own_group_class", start_date=datetime(2024, 1, 1), schedule=None):
    create = BashOperator(task_id="create_kiln", bash_command="echo")
    with Phase("after") as after:
        delete = BashOperator(task_id="delete_kiln", bash_command="echo").as_teardown(
            on_failure_fail_dagrun=True
        )
    # work_done fails the run when the work failed but its teardown succeeded.
    delete.upstream_list >> EmptyOperator(task_id="work_done", trigger_rule="none_failed")
    create >> after

with DAG("teardown_mapped_group", start_date=datetime(2024, 1, 1), schedule=None):
    batch.expand(size=[1, 2])

with DAG("teardown_made_twice", start_date=datetime(2024, 1, 1), schedule=None):
    first = BashOperator(task_id="create_mould", bash_command="echo")
    cast = BashOperator(task_id="cast", bash_command="echo")
    between = BashOperator(task_id="delete_mould", bash_command="echo").as_teardown(
        setups=first, on_failure_fail_dagrun=True
    )
    # Clean up even if the setup failed, as it may have left something behind.
    between.trigger_rule = "all_done"
    second = BashOperator(task_id="create_mould__1", bash_command="echo")
    recast = BashOperator(task_id="recast", bash_command="echo")
    final = BashOperator(task_id="delete_mould__1", bash_command="echo").as_teardown(
        setups=second, on_failure_fail_dagrun=True
    )
    # Clean up even if the setup failed, as it may have left something behind.
    final.trigger_rule = "all_done"
    first >> cast >> between >> second >> recast >> final
    # work_done fails the run when the work failed but its teardown succeeded.
    cast >> EmptyOperator(task_id="work_done")
    # work_done_delete_mould__1 fails the run when the work failed but its teardown succeeded.
    recast >> EmptyOperator(task_id="work_done_delete_mould__1")

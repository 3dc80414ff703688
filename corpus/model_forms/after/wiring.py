"""Ways to put tasks into a DAG and to wire them."""

import contextlib
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, BaseOperator, TaskGroup, chain, dag, task

START = datetime(2024, 1, 1)


class Weigh(BaseOperator):
    template_fields = ("crate",)

    def __init__(self, crate="none", **kwargs):
        BaseOperator.__init__(self, **kwargs)
        self.crate = crate

    def execute(self, context):
        return self.crate


class Step(EmptyOperator):
    def __rshift__(self, other):
        self.set_downstream(other)
        return other


@contextlib.contextmanager
def section(name):
    with TaskGroup(name):
        yield


late = DAG("late", start_date=START, schedule=None, default_args={"crate": "c7"})
late.default_args["retries"] = 2
added, assigned, adopted = (EmptyOperator(task_id=name) for name in ("added", "assigned", "adopted"))
late.add_task(added)
assigned.dag = late
late.task_dict["added"] >> adopted >> Weigh(task_id="weigh", dag=assigned.dag)
Step(task_id="step", dag=late) >> late.get_task("assigned")

with DAG("grouped", start_date=START, schedule=None) as grouped:
    grouped.default_args = {"retries": 1}
    with TaskGroup("kiln") as kiln:
        heat, cool = EmptyOperator(task_id="heat"), EmptyOperator(task_id="cool")
        cool.is_teardown = True
        heat >> cool
    kiln >> EmptyOperator(task_id=f"after_{kiln.group_id}")
    kiln.roots[0] << EmptyOperator(task_id="before")
    pairs = [[EmptyOperator(task_id=f"{side}{n}") for n in range(2)] for side in "ab"]
    chain(*pairs)
    chain(*[EmptyOperator(task_id=name) for name in sorted({"x", "y"}, key=str.upper)])

with DAG("sectioned", start_date=START, schedule=None), section("inner"):
    EmptyOperator(task_id="only")


@dag(start_date=START, schedule=None)
def mapped():
    @task
    def sizes():
        return [1, 2]

    @task
    def scale(size, factor):
        return size * factor

    scale.partial(factor=sizes.function()[1]).expand(size=sizes().map(lambda size: size + 1))
    Weigh.partial(task_id="weigh").expand(crate=["a"])


mapped()


@dag(start_date=START, schedule=None)
def never_called():
    EmptyOperator(task_id="only")


def factory():
    from airflow.providers.standard.operators.bash import BashOperator

    def build():
        @dag(start_date=START, schedule=None)
        def inner():
            BashOperator(task_id="only", bash_command="true")

        return inner

    raise NotImplementedError(build)

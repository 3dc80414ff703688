"""Whatever the model claims to know of a graph must be what real Airflow 2 builds."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest
from corpus_cases import load_cases

from codemods.cache import Cache
from codemods.facts.gather import gather
from codemods.facts.pipeline import is_known
from codemods.files.discover import discover
from codemods.model.graph import DagNode, TaskNode
from codemods.model.project import Project
from codemods.settings import Settings
from codemods.verify.airflow_process import AirflowProcess
from codemods.verify.environments import airflow_python
from codemods.verify.layout import Tree
from codemods.verify.sides import Side
from codemods.verify.snapshots import Dag

pytestmark = pytest.mark.airflow

VERSION = "2.11"
CASES = [
    case
    for case in load_cases()
    if case.judge != "none" and not (case.requirements or case.requirements2 or case.env)
]


def modelled_dags(folder: Path) -> list[DagNode]:
    tree = discover(str(folder), [str(folder)], ())
    with closing(Cache(tree, False)) as cache:
        project = Project(tree, gather(tree, 1, cache), Settings(), frozenset())
    return [dag for dag in project.dags if dag.trace.orphan_of is None]


def is_sure(task: TaskNode) -> bool:
    return is_known(task.fact.task_id) and not task.fact.region


def wrong_claims(model: DagNode, real: Dag):
    sure = {task.fact.task_id: task for task in model.tasks if is_sure(task)}
    is_whole = model.trace.complete and not model.fact.escaped
    for task_id, task in sure.items():
        if task_id not in real.tasks:
            yield f"{task_id} does not exist"
            continue
        actual = real.tasks[task_id]
        certain = {each.fact.task_id for each in task.upstream if task.surely_follows(each) and is_sure(each)}
        if invented := certain - set(actual.upstream):
            yield f"{task_id} does not follow {sorted(invented)}"
        if not is_whole or task.fact.escaped:
            continue
        possible = {each.fact.task_id for each in task.upstream}
        unwired = {name for name, each in sure.items() if not each.fact.escaped} - possible
        if missed := unwired.intersection(actual.upstream):
            yield f"{task_id} also follows {sorted(missed)}"
        if isinstance(task.trigger_rule, str) and task.trigger_rule != actual.trigger_rule:
            yield f"{task_id} is {actual.trigger_rule}, not {task.trigger_rule}"
        if (task.fact.role or "work") != actual.role:
            yield f"{task_id} is {actual.role}"


def compare(airflow: AirflowProcess, folder: Path) -> tuple[list[str], int, int]:
    """The wrong claims, how many tasks the model is sure of, and how many there are."""
    real = Side(airflow, Tree(folder)).load().dags
    wrong, sure = [], set()
    for model in modelled_dags(folder):
        key = (Path(model.file).relative_to(folder), model.fact.dag_id)
        if key in real:
            wrong += (f"{model.name}: {claim}" for claim in wrong_claims(model, real[key]))
            sure |= {(key, task.fact.task_id) for task in model.tasks if is_sure(task)}
    return wrong, len(sure), sum(len(dag.tasks) for dag in real.values())


@pytest.fixture(scope="module")
def airflow():
    with closing(AirflowProcess(airflow_python(VERSION, []))) as process:
        yield process


def test_the_example_dags_of_airflow(airflow, tmp_path):
    environment = airflow_python(VERSION, []).parent.parent
    (examples,) = environment.glob("lib/python*/site-packages/airflow/example_dags")
    folder = shutil.copytree(examples, tmp_path.resolve() / "dags")

    wrong, sure, total = compare(airflow, folder)

    assert wrong == []
    assert sure > 0.9 * total > 0


@pytest.mark.parametrize("case", CASES, ids=[case.name for case in CASES])
def test_the_corpus(airflow, tmp_path, case):
    wrong, _, total = compare(airflow, shutil.copytree(case.before, tmp_path.resolve() / "dags"))

    assert wrong == []
    assert total

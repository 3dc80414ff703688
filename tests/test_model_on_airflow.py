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
from codemods.model.project import Project, grouped
from codemods.settings import Settings
from codemods.verify.airflow_process import AirflowProcess
from codemods.verify.environments import airflow_python
from codemods.verify.layout import Tree
from codemods.verify.sides import Side
from codemods.verify.snapshots import Dag

pytestmark = pytest.mark.airflow

VERSION = "2.11"
# Airflow 2 renames these as it builds a task.
RENAMED_RULES = {"dummy": "always", "none_failed_or_skipped": "none_failed_min_one_success"}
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


def identified(model: DagNode) -> dict[str, TaskNode]:
    """The tasks that the model can tell by their id."""
    by_id = grouped(model.tasks, lambda task: task.fact.task_id)
    return {task_id: tasks[0] for task_id, tasks in by_id.items() if is_known(task_id) and len(tasks) == 1}


def wrong_claims(model: DagNode, real: Dag):
    known = identified(model)
    yield from (
        f"{name} does not exist" for name in known.keys() - real.tasks.keys() if not known[name].fact.region
    )
    sure = {task_id: task for task_id, task in known.items() if task_id in real.tasks}
    is_whole = model.trace.complete and not model.fact.escaped
    for task_id, task in sure.items():
        actual = real.tasks[task_id]
        certain = {name for name, each in sure.items() if task.surely_follows(each)}
        if invented := certain - set(actual.upstream):
            yield f"{task_id} does not follow {sorted(invented)}"
        if not is_whole or task.fact.escaped:
            continue
        possible = {each.fact.task_id for each in task.upstream}
        unwired = {name for name, each in sure.items() if not each.fact.escaped} - possible
        if missed := unwired.intersection(actual.upstream):
            yield f"{task_id} also follows {sorted(missed)}"
        rule = task.trigger_rule
        if isinstance(rule, str) and RENAMED_RULES.get(rule, rule) != actual.trigger_rule:
            yield f"{task_id} is {actual.trigger_rule}, not {rule}"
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
            sure |= {(key, task_id) for task_id in identified(model) if task_id in real[key].tasks}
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
    wrong, _, _ = compare(airflow, shutil.copytree(case.before, tmp_path.resolve() / "dags"))

    assert wrong == []

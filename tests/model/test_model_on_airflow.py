"""Whatever the model claims to know of a graph must be what real Airflow 2 builds.

`PYTHONPATH=tests python tests/model/test_model_on_airflow.py PYTHON FOLDER...` holds the claims about other
repositories against that interpreter's Airflow 2. It imports their DAGs, so run it under `unshare -n`.
"""

import shutil
import sys
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from corpus_cases import load_cases
from cronsim import CronSim

from codemods.core.grouping import grouped
from codemods.core.settings import Settings
from codemods.engine.cache import Cache
from codemods.engine.gather import gather
from codemods.facts.pipeline import Made, is_known
from codemods.files.discover import discover
from codemods.model.graph import DagNode, TaskNode
from codemods.model.project import Project
from codemods.rules.shared.schedule_kinds import PRESETS, kind_of
from codemods.rules.shared.timing import schedules_of, zone_of
from codemods.verify.airflow_process import AirflowProcess
from codemods.verify.environments import airflow_python
from codemods.verify.layout import Tree
from codemods.verify.sides import Side
from codemods.verify.snapshots import Dag

pytestmark = pytest.mark.airflow

VERSION = "2.11"
# Airflow 2 renames these as it builds a task.
RENAMED_RULES = {"dummy": "always", "none_failed_or_skipped": "none_failed_min_one_success"}
SETTINGS = ("conn_id", "retries", "pool", "queue")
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
    yield from wrong_timing(model, real)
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
        yield from wrong_settings(task, actual)
        if (task.fact.role or "work") != actual.role:
            yield f"{task_id} is {actual.role}"


def wrong_timing(model: DagNode, real: Dag):
    given, runs = model.schedule, real.schedule.runs
    if (
        given
        and given.certain
        and not any(could_give(each, zone_of(model), runs) for each in schedules_of(model))
    ):
        yield f"{schedules_of(model)} in {zone_of(model)!r} does not give {runs[:1]}"
    catchup = model.value("catchup", True)
    if isinstance(catchup, bool) and not model.fact.foreign and real.schedule.catchup not in (None, catchup):
        yield f"catchup is {real.schedule.catchup}"


def could_give(schedule, zone, runs):
    ends = [(datetime.fromisoformat(run.start), datetime.fromisoformat(run.end)) for run in runs]
    if schedule is None:
        return not runs
    if isinstance(schedule, Made) and schedule.dotted == "datetime.timedelta":
        amounts = (*schedule.arguments, *schedule.keywords.values())
        if all(isinstance(each, int | float) for each in amounts):
            return all(
                end - start == timedelta(*schedule.arguments, **schedule.keywords) for start, end in ends
            )
    if kind_of(schedule) == "cron" and is_known(schedule) and zone not in (None, "local"):
        cron, tz = PRESETS.get(schedule, schedule), ZoneInfo(zone or "UTC")
        return len(cron.split()) != 5 or all(
            next(CronSim(cron, start.astimezone(tz))) == end for start, end in ends
        )
    return True


def wrong_settings(task: TaskNode, actual):
    own_conn_id = f"{task.kind.removesuffix('Operator').lower()}_conn_id"
    for keyword, name in ((own_conn_id, "conn_id"), *((each, each) for each in SETTINGS)):
        claimed, value = task.value(keyword), actual.settings.get(name, actual.rendered.get(name))
        is_claimed = isinstance(claimed, int) or (
            isinstance(claimed, str) and is_known(claimed) and "{" not in claimed
        )
        if (
            is_claimed
            and value is not None
            and str(value) != str(claimed)
            and keyword not in task.fact.assigned
        ):
            yield f"{task.name} has {name}={value}, not {claimed}"


def compare(airflow: AirflowProcess, folder: Path) -> tuple[list[str], int, int, int]:
    """The wrong claims, how many tasks the model is sure of, how many there are, and in how many DAGs."""
    real = Side(airflow, Tree(folder)).load().dags
    wrong, sure = [], set()
    for model in modelled_dags(folder):
        key = (Path(model.file).relative_to(folder), model.fact.dag_id)
        if key in real:
            wrong += (f"{model.name}: {claim}" for claim in wrong_claims(model, real[key]))
            sure |= {(key, task_id) for task_id in identified(model) if task_id in real[key].tasks}
    return wrong, len(sure), sum(len(dag.tasks) for dag in real.values()), len(real)


@pytest.fixture(scope="module")
def airflow():
    with closing(AirflowProcess(airflow_python(VERSION, []))) as process:
        yield process


def test_the_example_dags_of_airflow(airflow, tmp_path):
    environment = airflow_python(VERSION, []).parent.parent
    (examples,) = environment.glob("lib/python*/site-packages/airflow/example_dags")
    folder = shutil.copytree(examples, tmp_path.resolve() / "dags")

    wrong, sure, total, _ = compare(airflow, folder)

    assert wrong == []
    assert sure > 0.9 * total > 0


@pytest.mark.parametrize("case", CASES, ids=[case.name for case in CASES])
def test_the_corpus(airflow, tmp_path, case):
    wrong, *_ = compare(airflow, shutil.copytree(case.before, tmp_path.resolve() / "dags"))

    assert wrong == []


if __name__ == "__main__":
    with closing(AirflowProcess(Path(sys.argv[1]))) as process:
        for name in sys.argv[2:]:
            wrong, sure, total, dags = compare(process, Path(name).resolve())
            print(
                f"{name}: {dags} DAGs, {sure} of {total} tasks known, {len(wrong)} wrong claims", flush=True
            )
            print(*(f"  {claim}\n" for claim in wrong), sep="", end="", flush=True)

"""A DAG of Airflow 2 as it is once its SubDAGs are task groups, so that their tasks are compared too."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from codemods.verify.snapshots import Dag, Task


class Group(NamedTuple):
    subdag_id: str
    task_ids: dict[str, str]  # The new id of each task.


def groups_in(dag_id: str, before: Dag, after: Dag, old_dags: Mapping[str, Dag]) -> dict[str, Group]:
    """For each SubDagOperator that is gone, and whose tasks the DAG now holds."""
    found = {}
    for name, task in before.tasks.items():
        subdag_id = f"{dag_id}.{name.rpartition('.')[2]}"
        if "SubDagOperator" in task.classes and name not in after.tasks and subdag_id in old_dags:
            own = old_dags[subdag_id].tasks
            is_prefixed = any(f"{name}.{each}" in after.tasks for each in own)
            found[name] = Group(subdag_id, {each: f"{name}." * is_prefixed + each for each in own})
    return found


def flattened(dag: Dag, groups: Mapping[str, Group], old_dags: Mapping[str, Dag]) -> Dag:
    tasks: dict[str, Task] = {name: task for name, task in dag.tasks.items() if name not in groups}
    pieces, last = dict(dag.pieces), {}
    for name, (subdag_id, ids) in groups.items():
        subdag = old_dags[subdag_id]
        pieces |= subdag.pieces
        last[name] = [ids[each] for each in ids.keys() - {upstream for upstream, _ in subdag.edges}]
        for old_id, task in subdag.tasks.items():
            upstream = [ids[each] for each in task.upstream] or dag.tasks[name].upstream
            tasks[ids[old_id]] = replace(task, upstream=upstream)
    for name, task in tasks.items():
        upstream = sorted(one for each in task.upstream for one in last.get(each, [each]))
        tasks[name] = replace(task, upstream=upstream)
    return replace(dag, tasks=tasks, pieces=pieces)

"""What to say of an attribute that `dag_run`, `ti` or `dag` has lost."""

import re

from codemods.airflow.attributes import GONE_FROM_DAG, SINCE
from codemods.model.project import Project

_REST_API = "Tasks can no longer reach the database: use the REST API."
_WAYS_OUT = {
    "external_trigger": 'Test for dag_run.run_type in ("manual", "operator_triggered").',
    "get_task_instance": "Use ti.get_task_states() for states, or the REST API.",
    "get_task_instances": "Use ti.get_task_states() for states, or the REST API.",
    "current_state": "Use ti.get_task_states().",
    "dag_run": "Take dag_run from the context.",
    "get_dagrun": "Take dag_run from the context.",
    "dag": "Take dag from the context.",
    "get_dag": "Take dag from the context.",
    "logical_date": "Take logical_date from the context.",
    "id": "Use run_id.",
    "_dag_id": "Use dag.dag_id.",
    "task_count": "Use len(dag.tasks).",
    "duration": "Work it out from start_date and end_date.",
    "operator": "Use ti.task.task_type.",
    "log": "Use the logging module.",
    "schedule_interval": "Use dag.schedule or dag.timetable.",
    "concurrency": "Use dag.max_active_tasks.",
    "following_schedule": "Use data_interval_end, or work the date out from the cron expression.",
    "previous_schedule": "Work the date out from the cron expression.",
    "pool": "Use ti.task.pool.",
    "queue": "Use ti.task.queue.",
}
_RUN = re.compile(r"(\w*_)?(dag_?run|dr)")


def owner_of(name: str) -> str | None:
    """Which of the three objects a context key or a variable's name stands for."""
    if name in ("ti", "task_instance"):
        return "ti"
    return "dag" if name == "dag" else "dag_run" if _RUN.fullmatch(name) else None


def is_gone(project: Project, owner: str, name: str) -> bool:
    if owner == "dag":
        return name in GONE_FROM_DAG
    since = SINCE.get((owner, name))
    is_ordinary = bool(name) and not name.startswith("_")
    return is_ordinary and (since is None or (project.reaches("3.0") and not project.reaches(since)))


def gone(owner: str, name: str) -> str:
    since = SINCE.get((owner, name))
    when = f"before Airflow {since}" if since else "on Airflow 3"
    return f"{owner} has no {name} {when}. {_WAYS_OUT.get(name, _REST_API)}"

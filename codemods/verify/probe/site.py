# mypy: disable-error-code="import-not-found, import-untyped"
"""Run DAGs on a real site, and report how each run and task ended."""

from __future__ import annotations

import json
import time
from datetime import timedelta
from typing import Any, TypedDict

import pendulum
import psutil
from airflow.api.common.trigger_dag import trigger_dag
from airflow.models import DagRun, Pool
from airflow.models.serialized_dag import SerializedDagModel
from airflow.utils.session import create_session
from airflow.utils.state import DagRunState
from airflow.utils.types import DagRunType
from sqlalchemy import text

from . import compat, loading, outcomes, site_hooks
from .project import Location
from .schedule import Schedule
from .services import Services, SiteDown
from .stand_ins import Plan
from .values import describe_error, portable_text

START_SECONDS = 180
CALLBACK_SECONDS = 90  # The DAG processor gives up on a callback after 50.
TASK_CALLBACK_SECONDS = 1  # A task's state is stored just before its callback is called.
OVER = ("success", "failed")


class Wanted(TypedDict):
    file: str
    dag_id: str
    conf: dict[str, Any]
    manual: bool


def run_dags(
    location: Location,
    wanted: list[Wanted],
    files: list[str],
    pools: list[str],
    stand_ins: Plan,
    seconds: float,
) -> list[dict[str, Any]]:
    """`files` also holds those of the DAGs that are triggered. They stay paused unless wanted too."""
    loading.enter(location)
    dag_ids = [each["dag_id"] for each in wanted]
    with create_session() as session:
        for name in set(pools) - {Pool.DEFAULT_POOL_NAME}:
            deferred = {"include_deferred": False} if hasattr(Pool, "include_deferred") else {}
            session.add(Pool(pool=name, slots=128, **deferred))
    plan = {"location": location, "files": files, "dag_ids": dag_ids, "stand_ins": stand_ins}
    try:
        services = Services(plan, START_SECONDS)
        errors = _wait_for_parsing(services, wanted, files)
        # Two runs of a DAG cannot share a date.
        started = [
            errors.get(each["dag_id"]) or _create_run(each, dag_ids[:index].count(each["dag_id"]))
            for index, each in enumerate(wanted)
        ]
        _wait_for_runs(services, dag_ids, seconds)
    except SiteDown as down:
        return [{"state": "no site", "reason": portable_text(str(down))}] * len(wanted)
    asked_for = list(zip(dag_ids, started))  # noqa: B905
    found = {(run.dag_id, run.run_id): run for run in _runs(dag_ids)}
    triggered = [run for key, run in found.items() if key not in asked_for]
    return [
        {
            **_outcome(found[dag_id, each], seconds),
            "triggered": [_outcome(run, seconds) for run in triggered if run.dag_id == dag_id],
        }
        if isinstance(each, str)
        else each
        for dag_id, each in asked_for
    ]


def _wait_for_parsing(
    services: Services, wanted: list[Wanted], files: list[str]
) -> dict[str, dict[str, str]]:
    """The outcome for each DAG that the site cannot load."""
    deadline = time.monotonic() + START_SECONDS
    while True:
        with create_session() as session:
            stored = session.execute(text("SELECT dag_id FROM serialized_dag")).scalars().all()
            parsed = session.execute(text("SELECT fileloc FROM dag")).scalars().all()
            errors = session.execute(text("SELECT filename, stacktrace FROM import_error")).all()
        failed = {file: error for name, error in errors for file in files if file.endswith(name)}
        missing = [each for each in wanted if each["dag_id"] not in stored]
        is_settled = all(each["file"] in failed for each in missing) and {*files} <= {*parsed, *failed}
        if is_settled or time.monotonic() > deadline:
            reasons = {each["dag_id"]: failed.get(each["file"], "it never appeared") for each in missing}
            return {
                name: {"state": "not loaded", "reason": portable_text(why)} for name, why in reasons.items()
            }
        services.pause()


def _create_run(wanted: Wanted, later_by: int) -> str | dict[str, str]:
    """The run's id, or the outcome if there is to be no run."""
    dag = SerializedDagModel.get_dag(wanted["dag_id"])
    run = Schedule(dag, dag).sample(wanted["manual"])
    if (run.logical_date or run.run_after) > pendulum.now():
        return {"state": "unfinished", "reason": "its first run lies in the future"}
    arguments: dict[str, Any] = {}
    if compat.AIRFLOW_3:
        from airflow.utils.types import DagRunTriggeredByType

        arguments["triggered_by"] = DagRunTriggeredByType.TEST
    date = "logical_date" if compat.AIRFLOW_3 else "execution_date"
    try:
        if run.run_type == "manual":
            arguments[date] = run.logical_date + timedelta(seconds=later_by)
            run_id = f"manual__{arguments[date].isoformat()}"
            trigger_dag(dag.dag_id, run_id=run_id, conf=wanted["conf"], **arguments)
        else:  # As the scheduler makes it.
            kind, named_after = (
                DagRunType(run.run_type),
                run.run_after if compat.AIRFLOW_3 else run.logical_date,
            )
            run_id = f"{kind.value}__{named_after.isoformat()}"
            arguments.update(
                {"run_after": run.run_after} if compat.AIRFLOW_3 else {}, **{date: run.logical_date}
            )
            interval = run.interval if run.logical_date else None
            dag.create_dagrun(
                run_id=run_id, run_type=kind, state=DagRunState.QUEUED, data_interval=interval, **arguments
            )
    except Exception as error:
        is_refusal = type(error).__name__ == "ParamValidationError" or "Invalid input for param" in str(error)
        return {"state": "refused" if is_refusal else "no site", "reason": describe_error(error)}
    return run_id


def _runs(dag_ids: list[str]) -> list[Any]:
    with create_session() as session:
        runs = session.query(DagRun).filter(DagRun.dag_id.in_(dag_ids)).order_by(DagRun.id).all()
        session.expunge_all()
    return list(runs)


def _wait_for_runs(services: Services, dag_ids: list[str], seconds: float) -> None:
    """Runs share the site, so the time allowed starts anew whenever one ends."""
    ended, deadline = 0, time.monotonic() + seconds
    while time.monotonic() < deadline:
        runs = _runs(dag_ids)
        with create_session() as session:
            if session.execute(text('SELECT 1 FROM "trigger"')).first():
                services.start_triggerer()
        if (now_ended := sum(run.state in OVER for run in runs)) > ended:
            ended, deadline = now_ended, time.monotonic() + seconds
        if ended == len(runs):
            break
        services.pause()
    dags = {dag_id: SerializedDagModel.get_dag(dag_id) for dag_id in dag_ids}
    over = [run for run in _runs(dag_ids) if run.state in OVER]
    with_callback = [run for run in over if getattr(dags[run.dag_id], f"has_on_{_ending(run)}_callback")]
    settled = time.monotonic() + TASK_CALLBACK_SECONDS
    deadline = time.monotonic() + CALLBACK_SECONDS
    while time.monotonic() < settled or (time.monotonic() < deadline and _expects_callbacks(with_callback)):
        services.pause()


def _ending(run: Any) -> str:
    return "success" if run.state == "success" else "failure"


def _expects_callbacks(runs: list[Any]) -> bool:
    last = {(each["dag_id"], each["run_id"], each["task_id"], each["pid"]): each for each in _events()}
    called = {key[:2] for key in last if key[2] is None}
    is_running = (
        "callback" in each and not each.get("is_over") and psutil.pid_exists(each["pid"])
        for each in last.values()
    )
    return any((run.dag_id, run.run_id) not in called for run in runs) or any(is_running)


def _events() -> list[dict[str, Any]]:
    lines = site_hooks.EVENTS_FILE.read_text(encoding="utf-8").split("\n")[:-1]
    return list(map(json.loads, lines))


def _outcome(run: Any, seconds: float) -> dict[str, Any]:
    events = [each for each in _events() if (each["dag_id"], each["run_id"]) == (run.dag_id, run.run_id)]
    outcome = outcomes.describe_run(run, events)
    if run.state not in OVER:
        waiting = [
            each["task_id"] for each in outcome["tasks"] if each["state"] not in (*OVER, "none", "skipped")
        ]
        reason = f"the run did not finish in {seconds:g} seconds, at {', '.join(waiting) or 'its start'}"
        return {"state": "unfinished", "reason": reason}
    return outcome

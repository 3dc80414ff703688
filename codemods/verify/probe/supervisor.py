# mypy: disable-error-code="import-not-found"
"""Airflow 3's in-process API, through which DAG files and tasks reach the database."""

from __future__ import annotations

import contextlib
import os
import uuid
from functools import lru_cache
from typing import Any

from . import compat

API_MODULE = "airflow.api_fastapi.execution_api.app"


@lru_cache(maxsize=None)  # noqa: UP033
def prepare_api() -> None:
    """Build the API's routes, which takes seconds, without starting its thread, which a fork would lose."""
    if not compat.AIRFLOW_3:
        return
    from airflow.sdk.execution_time import supervisor

    api = supervisor.in_process_api_server()
    supervisor.in_process_api_server = lambda: api  # Early releases build a new one for every task.
    with contextlib.suppress(AttributeError):
        api.app._cadwyn_initialize()


class _ConnectOnFirstUse:
    """The channel to a supervisor. Few files need one, so it is opened late."""

    def __init__(self) -> None:
        self._channel: Any = None

    def __getattr__(self, name: str) -> Any:
        if self._channel is None:
            self._channel = _connect()
        return getattr(self._channel, name)


def _connect() -> Any:
    import psutil  # type: ignore[import-untyped, unused-ignore]
    import structlog
    from airflow.sdk.execution_time.supervisor import InProcessSupervisorComms, InProcessTestSupervisor

    prepare_api()
    supervisor = InProcessTestSupervisor(
        id=uuid.uuid4(),
        pid=os.getpid(),
        process=psutil.Process(),
        process_log=structlog.get_logger(),
        client=InProcessTestSupervisor._api_client(),
    )
    supervisor.comms = InProcessSupervisorComms(supervisor=supervisor)
    return supervisor.comms


def supervised() -> Any:
    """A context in which top-level code reads variables and connections as under the DAG processor."""
    if not compat.AIRFLOW_3:
        return contextlib.nullcontext()
    from airflow.sdk.execution_time.supervisor import set_supervisor_comms

    return set_supervisor_comms(_ConnectOnFirstUse())

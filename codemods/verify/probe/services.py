"""Start the services of a throwaway site. They end with the job that started them."""

from __future__ import annotations

import json
import os
import secrets
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from . import compat, database, site_hooks
from .values import HOME

POLL_SECONDS = 0.1
LOCAL_SETTINGS = f"""\
from {__package__}.site_hooks import dag_policy, install

__all__ = ["dag_policy"]
install()
"""
SETTINGS = {
    "CORE__EXECUTOR": "LocalExecutor" if compat.RELEASE >= (2, 7) else "SequentialExecutor",
    "CORE__PARALLELISM": "6",
    "CORE__MIGHT_CONTAIN_DAG_CALLABLE": f"{__package__}.site_hooks.might_contain_dag",
    "DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{database.FILE}?timeout=60",
    "SCHEDULER__USE_JOB_SCHEDULE": "False",  # No run but those that are asked for.
    "SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": "0.2",
    "SCHEDULER__SCHEDULE_AFTER_TASK_EXECUTION": "False",
    **dict.fromkeys(
        ("SCHEDULER__MIN_FILE_PROCESS_INTERVAL", "DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL"), "3600"
    ),
}


class SiteDown(Exception):
    """A service ended, which says nothing about the DAGs."""


class Services:
    def __init__(self, plan: dict[str, Any], start_seconds: float) -> None:
        site_hooks.PLAN_FILE.write_text(json.dumps(plan), encoding="utf-8")
        site_hooks.EVENTS_FILE.write_bytes(b"")
        Path(HOME, "config", "airflow_local_settings.py").write_text(LOCAL_SETTINGS, encoding="utf-8")
        with closing(sqlite3.connect(database.FILE)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            port = free.getsockname()[1]
        settings = {
            **SETTINGS,
            "CORE__EXECUTION_API_SERVER_URL": f"http://127.0.0.1:{port}/execution/",
            "API_AUTH__JWT_SECRET": secrets.token_hex(32),
        }
        self._environment = {
            **os.environ,
            **{f"AIRFLOW__{name}": value for name, value in settings.items()},
            "_AIRFLOW__SKIP_DATABASE_EXECUTOR_COMPATIBILITY_CHECK": "1",
            "no_proxy": ",".join(filter(None, ["127.0.0.1", os.getenv("no_proxy") or os.getenv("NO_PROXY")])),
        }
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        if compat.AIRFLOW_3:
            self._start("api-server", "--apps=execution", "--host=127.0.0.1", f"--port={port}", "--workers=1")
            self._start("dag-processor")
        self._start("scheduler", "--skip-serve-logs")
        deadline = time.monotonic() + start_seconds
        while compat.AIRFLOW_3 and not _answers(port):
            self.pause()
            if time.monotonic() > deadline:
                raise SiteDown(f"the API server did not answer in {start_seconds:g} seconds")

    def start_triggerer(self) -> None:
        if "triggerer" not in self._processes:
            self._start("triggerer", *["--skip-serve-logs"] * (compat.RELEASE >= (2, 6)))

    def pause(self) -> None:
        time.sleep(POLL_SECONDS)
        for name, process in self._processes.items():
            if process.poll() is not None:
                last = _log(name).read_text(errors="replace").strip().splitlines()[-1:]
                raise SiteDown(f"the {name} ended: {''.join(last)}")

    def _start(self, name: str, *arguments: str) -> None:
        with _log(name).open("wb") as log:
            self._processes[name] = subprocess.Popen(
                # Not `-m airflow`, which would make the working directory importable.
                [str(Path(sys.executable).with_name("airflow")), name, *arguments],
                env=self._environment,
                stdout=log,
                stderr=log,
            )


def _log(name: str) -> Path:
    return Path(HOME, f"{name}.log")


def _answers(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0

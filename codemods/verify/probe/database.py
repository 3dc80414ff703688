# mypy: disable-error-code="import-not-found"
"""The throwaway SQLite metadata database."""

from __future__ import annotations

import hashlib
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

from airflow import settings
from sqlalchemy import event
from sqlalchemy.engine import Engine

from . import compat, isolation

FILE = Path(os.environ["AIRFLOW_HOME"], "airflow.db")
MIGRATION_SECONDS = 600


def migrated_template(cache: Path) -> Path:
    """An empty database for this environment, which is migrated once and then kept."""
    if str(settings.engine.url) != f"sqlite:///{FILE}":
        sys.exit("Something in this environment points Airflow at another database, so it was not used.")
    event.listen(Engine, "connect", _skip_disk_syncs)
    key = hashlib.sha256(sys.prefix.encode()).hexdigest()[:12]
    template = cache / f"database-{compat.VERSION}-{key}.db"
    if not template.exists():
        cache.mkdir(parents=True, exist_ok=True)
        failure = isolation.call_in_fork(lambda: _migrate(template), MIGRATION_SECONDS).get("failure")
        if failure:
            sys.exit(f"Creating the database {failure}")
    return template


def _skip_disk_syncs(connection: Any, _record: Any) -> None:
    if isinstance(connection, sqlite3.Connection):
        connection.execute("PRAGMA synchronous = OFF")


def _migrate(template: Path) -> dict[str, Any]:
    from airflow.utils.db import upgradedb

    upgradedb()
    draft = template.with_suffix(f".{os.getpid()}")
    with closing(sqlite3.connect(FILE)) as source, closing(sqlite3.connect(draft)) as copy:
        source.backup(copy)
    draft.replace(template)
    return {}


def reset(template: Path) -> None:
    settings.engine.dispose()
    for leftover in FILE.parent.glob(f"{FILE.name}*"):
        leftover.unlink()
    shutil.copyfile(template, FILE)

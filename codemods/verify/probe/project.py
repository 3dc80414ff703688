"""Where the user's code lies. Airflow reads this before it is itself set up, so it imports none of it."""

from __future__ import annotations

import os
import sys
from types import FrameType
from typing import Any, TypedDict

root = os.devnull  # Until a job enters a project.


class Location(TypedDict):
    root: str
    dags: str
    plugins: str
    import_paths: list[str]


def enter(location: Location) -> None:
    global root
    root = location["root"]
    sys.path += location["import_paths"]


def holds(file: object) -> bool:
    return isinstance(file, str) and file.startswith(root + os.sep)


def relative(file: str) -> str:
    return os.path.relpath(file, root)


def runs_in(frame: FrameType | None) -> bool:
    return frame is not None and holds(frame.f_code.co_filename)


def steady_start_dates(dag: Any) -> None:
    """A start date with microseconds was read from the clock. Its midnight is the same on both sides."""
    for owner in (dag, *dag.tasks):
        start = owner.start_date
        if start and start.microsecond:
            owner.start_date = start.replace(hour=0, minute=0, second=0, microsecond=0)

"""Notice which of the supplied variables and connections the code reads."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

SUPPLIED = ("AIRFLOW_VAR_", "AIRFLOW_CONN_")


@contextlib.contextmanager
def recorded() -> Iterator[set[str]]:
    """Each reaches Airflow as an environment variable, and this collects their names."""
    names: set[str] = set()
    get = os._Environ.__getitem__

    def noting(environment: os._Environ[str], name: str) -> str:
        value: str = get(environment, name)
        if isinstance(name, str) and name.startswith(SUPPLIED):
            names.add(name)
        return value

    os._Environ.__getitem__ = noting  # type: ignore[method-assign, assignment]
    try:
        yield names
    finally:
        os._Environ.__getitem__ = get  # type: ignore[method-assign]

# mypy: disable-error-code="import-not-found"
"""A job for the probe: what Airflow itself makes of a file, apart from anything that `verify` compares."""

import json
import sys
from typing import Any

from _verify_probe import compat, loading
from _verify_probe.values import portable_text


def effect(location: Any, file: str) -> tuple[str, list[int]]:
    """Its DAGs as Airflow serialises them, and the lines that ran as it was imported."""
    lines = set()

    def trace(frame: Any, event: str, _argument: object) -> Any:
        if event == "line":
            lines.add(frame.f_lineno)
        return trace if frame.f_code.co_filename == file else None

    loading.enter(location)
    sys.settrace(trace)
    bag = loading.load_files(location, [file])
    sys.settrace(None)
    serialised = {name: compat.serializer.to_dict(dag) for name, dag in bag.dags.items()}
    return portable_text(json.dumps(serialised, sort_keys=True, default=str)), sorted(lines)

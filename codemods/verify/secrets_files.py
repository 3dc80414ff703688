"""Turn exported variables and connections into the environment variables that Airflow reads."""

import json
from pathlib import Path
from typing import Any

from codemods.verify.errors import VerifyError


def read_variables(file: Path) -> dict[str, str]:
    """Reads what `airflow variables export` writes."""
    variables = {}
    for name, value in _read_object(file).items():
        described = isinstance(value, dict) and value.keys() == {"value", "description"}
        variables[f"AIRFLOW_VAR_{name.upper()}"] = _as_text(value["value"] if described else value)
    return variables


def read_connections(file: Path) -> dict[str, str]:
    """Reads what `airflow connections export` writes as JSON. A connection may also be a URI."""
    return {f"AIRFLOW_CONN_{name.upper()}": _as_text(value) for name, value in _read_object(file).items()}


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _read_object(file: Path) -> dict[str, Any]:
    try:
        content = json.loads(file.read_bytes())
    except (OSError, ValueError) as error:
        raise VerifyError(f"cannot read {file} as JSON: {error}") from error
    if not isinstance(content, dict):
        raise VerifyError(f"{file} must hold one JSON object, keyed by name")
    return content

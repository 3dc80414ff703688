"""The kinds of value that a schedule can be."""

from typing import Literal

from codemods.facts.pipeline import DURATIONS, Listed, Made, Value, is_known
from codemods.model.graph import DagNode

# fixed: @once or @continuous. interval: a timetable with Airflow 2's intervals. other: any other timetable.
Kind = Literal["none", "cron", "delta", "fixed", "assets", "interval", "other", "unknown"]

PRESETS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@quarterly": "0 0 1 */3 *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
    "@midnight": "0 0 * * *",
}
KEEPER = "with_intervals"  # the function that `fix` puts around a schedule that is known only at run time


def is_kept(dag: DagNode) -> bool:
    """Whether its schedule goes through that function."""
    expr = dag.schedule.written.value if dag.schedule and dag.schedule.written else None
    return bool(expr and expr.kind == "call" and str(expr.constant).rpartition(".")[2].rstrip("_") == KEEPER)


def kind_of(value: Value) -> Kind:
    if value is None:
        return "none"
    if isinstance(value, str):
        if value in PRESETS or " " in value.strip():
            return "cron"
        return "fixed" if is_known(value) else "unknown"
    if isinstance(value, Listed):
        return "assets"
    if isinstance(value, Made):
        if value.dotted in DURATIONS:
            return "delta"
        if value.dotted.startswith("airflow.sdk.Asset") and not value.dotted.endswith("Schedule"):
            return "assets"
        if value.dotted.endswith("DataIntervalTimetable"):
            return "interval"
        is_timetable = value.dotted.startswith("airflow.") or value.dotted.endswith("Timetable")
        return "other" if is_timetable else "unknown"
    return "unknown"

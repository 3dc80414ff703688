"""The kinds of value that a schedule can be."""

from typing import Literal

from codemods.facts.pipeline import DURATIONS, Listed, Made, Value, is_known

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

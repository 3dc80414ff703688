"""Put a difference into one line."""

import difflib
import json
import re
from typing import Any

from codemods.verify.differences import Difference
from codemods.verify.snapshots import Param, ScheduledRun

WORD = re.compile(r"<[^<>\n]*>|[\w:.+-]+|\s+|.")
LONGEST_VALUE = 200
CHANGES_SHOWN = 3
SCHEDULE_NAMES = {"runs": "schedule", "next_run": "next run", "assets": "triggering assets"}


def describe(difference: Difference) -> str:
    with_conf = f" with conf {_show(difference.conf)}" if difference.conf else ""
    run = "" if difference.conf is None else f"{difference.run or 'run' + with_conf}: "
    return run + _describe(difference)


def _describe(difference: Difference) -> str:
    before, after, task, name = difference.before, difference.after, difference.task, difference.name
    match difference.aspect:
        case "import":
            unread = "is read only by Airflow 3, and " if before != "loads" else ""
            return f"the file {unread}does not load on Airflow 3: {_show(after)}"
        case "dag":
            return f"exists only on Airflow {2 if before == 'present' else 3}"
        case "schedule" if name == "runs":
            return f"schedule: {_first_changed_run(before, after)}"
        case "schedule":
            return f"{SCHEDULE_NAMES.get(name or '', name)}: {_change(before, after)}"
        case "param" if before is None:
            return f"new param {name} ({_show(after)})"
        case "param":
            return f"param {name}: {_show(before)} -> {'removed' if after is None else _show(after)}"
        case "task":
            return f"task {task} {'added' if after else 'removed'}"
        case "edge":
            return f"edge {name} >> {task} {'added' if after else 'removed'}"
        case "run" if not name:
            return _change(before, after)
        case "state" | "value":
            index, _, key = (name or "").partition(" ")
            what = "state" if difference.aspect == "state" else f"XCom {key}" if key else "returned value"
            return f"task {task}{index}, {what}: {_change(before, after)}"
        case "rendered" if isinstance(before, str) and isinstance(after, str):
            return f"task {task}, {name}: {_changed_words(before, after)}"
    where = f"task {task}, " if task else ""
    return f"{where}{name or difference.aspect}: {_change(before, after)}"


def _first_changed_run(before: list[ScheduledRun], after: list[ScheduledRun]) -> str:
    old_by_time = {run.at: run for run in before}
    for new in after:
        old = old_by_time.get(new.at, new)
        if old != new:
            return f"the run at {_time(new.at)} covers {_interval(old)} -> {_interval(new)}"
    index = next((i for i, (old, new) in enumerate(zip(before, after, strict=False)) if old != new), None)
    index = min(len(before), len(after)) if index is None else index
    return " -> ".join(
        f"a run at {_time(runs[index].at)}" if index < len(runs) else "no run" for runs in (before, after)
    )


def _changed_words(before: str, after: str) -> str:
    old, new = WORD.findall(before), WORD.findall(after)
    if len(old) == 1 or len(new) == 1:
        return _change(before, after)
    changes = [
        _change("".join(old[old_start:old_end]), "".join(new[new_start:new_end]))
        for kind, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(
            None, old, new
        ).get_opcodes()
        if kind != "equal"
    ]
    distinct = list(dict.fromkeys(changes))
    more = f"; and {len(distinct) - CHANGES_SHOWN} more" if len(distinct) > CHANGES_SHOWN else ""
    return "; ".join(distinct[:CHANGES_SHOWN]) + more


def _change(before: Any, after: Any) -> str:
    old, new = _show(before), _show(after)
    return f"{before!r} -> {after!r}" if old == new else f"{old} -> {new}"


def _show(value: Any) -> str:
    if isinstance(value, ScheduledRun):
        return f"{_time(value.at)} covering {_interval(value)}"
    if isinstance(value, Param):
        schema = f", schema {_show(value.schema)}" if value.schema else ""
        return ("required" if value.required else f"default {json.dumps(value.default)}") + schema
    text = value if isinstance(value, str) and value.strip() and "\n" not in value else None
    text = text or (str(value) if value is None or isinstance(value, bool) else json.dumps(value))
    return text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}..."


def _interval(run: ScheduledRun) -> str:
    return f"[{_time(run.start)}, {_time(run.end)}]"


def _time(moment: str) -> str:
    return moment.removesuffix("+00:00").removesuffix(":00").replace("T", " ")

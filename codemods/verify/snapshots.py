"""What one Airflow says about a file, a DAG or a run. The probe writes these as JSON."""

from typing import Any, Literal

from msgspec import Struct


class Task(Struct, frozen=True):
    classes: list[str]  # The operator's class name, then those of its bases.
    upstream: list[str]
    trigger_rule: str
    role: Literal["work", "setup", "teardown"]
    deferrable: bool
    settings: dict[str, Any]
    rendered: dict[str, Any]
    render_errors: dict[str, str]
    defaulted: list[str]  # Templated fields that were left to the operator.

    @property
    def operator(self) -> str:
        return self.classes[0]

    @property
    def skips_others(self) -> bool:
        return any(
            "Branch" in name or "ShortCircuit" in name or "LatestOnly" in name for name in self.classes
        )


class Param(Struct, frozen=True):
    default: Any
    required: bool
    schema: dict[str, Any]


class ScheduledRun(Struct, frozen=True):
    at: str
    start: str
    end: str


class Schedule(Struct, frozen=True):
    runs: list[ScheduledRun]  # The first few from the start date, and one half a year later.
    next_run: ScheduledRun | None  # What a scheduler with no history would create now.
    start_date: str | None  # Of the DAG or its tasks, as is the end.
    end_date: str | None
    catchup: bool | None  # None where the schedule gives it no meaning.
    continuous: bool
    assets: str | None


class Dag(Struct, frozen=True):
    schedule: Schedule
    settings: dict[str, Any]
    params: dict[str, Param]
    tasks: dict[str, Task]

    @property
    def edges(self) -> set[tuple[str, str]]:
        return {(upstream, name) for name, task in self.tasks.items() for upstream in task.upstream}

    def setups_of(self, teardown: str) -> list[str]:
        return [name for name in self.tasks[teardown].upstream if self.tasks[name].role == "setup"]


class LoadedFile(Struct, frozen=True):
    dags: dict[str, Dag] = {}
    error: str | None = None
    deprecations: list[str] = []  # Warnings that point at the project's own code.


class TaskOutcome(Struct, frozen=True):
    task_id: str
    map_index: int
    state: str
    value: Any


class RunOutcome(Struct, frozen=True):
    state: Literal["success", "failed", "refused", "unfinished"]
    tasks: list[TaskOutcome] = []
    reason: str = ""  # Why it was refused or did not finish.

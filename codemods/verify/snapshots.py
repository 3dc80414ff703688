"""What one Airflow says about a file, a DAG or a run. The probe writes these as JSON."""

from typing import Any, Literal

from msgspec import Struct


class Piece(Struct, frozen=True):
    """A function of the project or, at line 0, a module that a function imports."""

    path: str
    line: int
    name: str


class Code(Struct, frozen=True):
    """What a task or a DAG's callbacks can reach."""

    pieces: list[str]  # Keys of `Dag.pieces`.
    constants: dict[str, Any]  # The globals, closed-over values and defaults that those use.


class Task(Struct, frozen=True):
    classes: list[str]  # The operator's class name, then those of its bases.
    upstream: list[str]
    trigger_rule: str
    role: Literal["work", "setup", "teardown"]
    deferrable: bool
    settings: dict[str, Any]  # What it holds for each parameter of its class.
    own_settings: list[str]  # Those that not every operator, or every sensor, has.
    given: dict[str, Any]  # The arguments that it was made with, and what the project assigned to it.
    as_default: list[str]  # Those that it was given their default for.
    assigned: list[str]
    origin: str  # The line that made it.
    code: Code
    rendered: dict[str, Any]
    render_errors: dict[str, str]
    with_interval: list[str]  # Fields that name the data interval, in a DAG with no schedule.
    defaulted: list[str]  # Templated fields that were left to the operator.
    lookups: dict[
        str, list[str]
    ]  # For a field, the keys that it names, and the variables that it gives defaults.
    supplied: dict[str, list[str]]  # For a field, the supplied variables and connections that it read.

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
    runs: list[ScheduledRun]  # Of the year from the start date. Beyond 400, about one a day.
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
    code: Code
    pieces: dict[str, Piece]

    @property
    def edges(self) -> set[tuple[str, str]]:
        return {(upstream, name) for name, task in self.tasks.items() for upstream in task.upstream}

    def setups_of(self, teardown: str) -> list[str]:
        return [name for name in self.tasks[teardown].upstream if self.tasks[name].role == "setup"]


class LoadedFile(Struct, frozen=True):
    dags: dict[str, Dag] = {}
    error: str | None = None
    deprecations: list[str] = []  # Warnings that point at the project's own code.
    sources: list[str] = []  # The project's files that it imported, and itself.
    supplied: list[str] = []  # The supplied variables and connections that it read.
    stand_ins: list[str] = []


class TaskOutcome(Struct, frozen=True):
    task_id: str
    map_index: int
    state: str
    xcoms: dict[str, Any]
    rendered: dict[str, Any] = {}
    callbacks: dict[str, str] = {}  # How each that was called ended.
    error: str = ""


class RunOutcome(Struct, frozen=True):
    # With "no site", it is the site that failed, and not the DAG.
    state: Literal["success", "failed", "refused", "not loaded", "unfinished", "no site"]
    tasks: list[TaskOutcome] = []
    reason: str = ""  # Why it has no tasks.
    run_id: str = ""
    date: str | None = None
    interval: list[str | None] = []
    callbacks: dict[str, str] = {}
    triggered: list["RunOutcome"] = []  # The further runs of this DAG that tasks started.

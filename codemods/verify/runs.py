"""Compare a run of a DAG on each side."""

from collections.abc import Iterator
from dataclasses import dataclass

from codemods.core.grouping import grouped
from codemods.verify.differences import Difference, compare, compare_rendered, keys_of_either
from codemods.verify.import_errors import Obstacle, summary
from codemods.verify.snapshots import Dag, RunOutcome, TaskOutcome
from codemods.verify.unsteady import steadied

RETURNED = "return_value"
NOT_CALLED = "was not called"


@dataclass(frozen=True)
class RunPair:
    dags: tuple[Dag, Dag]
    before: RunOutcome
    after: RunOutcome
    since: float  # When the sites were started.

    def with_triggered(self) -> Iterator[tuple[str | None, "RunPair"]]:
        yield None, self
        old, new = (sorted(run.triggered, key=self._order) for run in (self.before, self.after))
        for number, pair in enumerate(zip(old, new, strict=False), start=1):
            yield f"triggered run {number}", RunPair(self.dags, *pair, self.since)

    def _order(self, run: RunOutcome) -> str:
        return str(steadied(run.date or "<now>", "\0", self.since))

    @property
    def failure(self) -> Obstacle | None:
        """Why the runs say nothing."""
        for major, run in (("2", self.before), ("3", self.after)):
            if run.state == "no site" or (major == "2" and run.state in ("unfinished", "not loaded")):
                return Obstacle(f"on Airflow {major}, {summary(run.reason)}")
        if self.before.state == self.after.state == "refused":
            return Obstacle(
                f"both sides refuse the conf: {summary(self.before.reason)}", "pass another --conf"
            )
        return None

    def differences(self) -> Iterator[Difference]:
        before, after = self.before, self.after
        if before.state != after.state:
            yield Difference(
                "run", _with_reason(before.state, before.reason), _with_reason(after.state, after.reason)
            )
        if not (before.tasks and after.tasks):
            return
        yield from compare("run", len(before.triggered), len(after.triggered), name="triggered runs")
        if before.state == after.state:
            yield from _compare_callbacks(before.callbacks, after.callbacks, None)
        old_tasks, new_tasks = ({(t.task_id, t.map_index): t for t in run.tasks} for run in (before, after))
        for task_id, index in keys_of_either(old_tasks, new_tasks):
            if all(task_id in dag.tasks for dag in self.dags):  # Any other is listed as added or removed.
                old, new = old_tasks.get((task_id, index)), new_tasks.get((task_id, index))
                yield from self._compare_tasks(task_id, "" if index < 0 else f"[{index}]", old, new)

    def _compare_tasks(
        self, task_id: str, index: str, old: TaskOutcome | None, new: TaskOutcome | None
    ) -> Iterator[Difference]:
        if not old or not new or old.state != new.state:
            yield Difference("state", _state(old), _state(new), task_id, index or None)
            return
        tasks = self.dags[0].tasks[task_id], self.dags[1].tasks[task_id]
        sides = (old, self.before.run_id), (new, self.after.run_id)
        rendered = [steadied(task.rendered, run_id, self.since) for task, run_id in sides]
        yield from compare_rendered(task_id, tasks, *rendered)
        old_xcoms, new_xcoms = (steadied(task.xcoms, run_id, self.since) for task, run_id in sides)
        for key in keys_of_either(old_xcoms, new_xcoms):
            # Airflow 3 stores no value for a task that skips others. A task that reads it shows that.
            if key != RETURNED or key in new_xcoms or not tasks[0].skips_others:
                name = index + ("" if key == RETURNED else f" {key}")
                yield from compare("value", old_xcoms.get(key), new_xcoms.get(key), task_id, name or None)
        yield from _compare_callbacks(old.callbacks, new.callbacks, task_id)

    def tasks_that(self, *states: str) -> list[str]:
        """Those of which, on both sides, every instance ended in one of these states."""
        instances = grouped([*self.before.tasks, *self.after.tasks], lambda task: task.task_id)
        on_both = set.intersection(
            *({task.task_id for task in run.tasks} for run in (self.before, self.after))
        )
        return [name for name in sorted(on_both) if all(task.state in states for task in instances[name])]

    def succeeded(self) -> set[str | None]:
        """The tasks that succeeded on both sides, and None if the DAG's callbacks returned."""
        old, new = (
            {task.task_id for task in run.tasks if task.state == "success"}
            | ({None} if "returned" in run.callbacks.values() else set[str | None]())
            for run in (self.before, self.after)
        )
        return old & new

    @property
    def gap(self) -> Obstacle | None:
        """What the runs left unchecked."""
        errors = [{task.task_id: task.error for task in run.tasks} for run in (self.before, self.after)]
        failed = self.tasks_that("failed")
        remedy = "supply what it needs with --variables, --connections or --stand-in"
        if unreached := self.tasks_that("upstream_failed", "none"):
            why = f", as {failed[0]} fails on both sides: {errors[0].get(failed[0])}" if failed else ""
            return Obstacle(f"the run never reached {', '.join(unreached)}{why}".rstrip(": "), remedy)
        for name in failed:
            old, new = (each.get(name) for each in errors)
            if old and new and _kind(old) != _kind(new):
                return Obstacle(f"{name} fails on Airflow 2 with {old}, and on 3 with {new}", remedy)
        return None

    def notes(self) -> Iterator[str]:
        if self.before.state == self.after.state:
            failed = ", ".join(dict.fromkeys(t.task_id for t in self.before.tasks if t.state == "failed"))
            yield f"the run ended {self.before.state} on both sides" + (failed and f" (failed: {failed})")
        if skipped := self.tasks_that("skipped"):
            yield f"not run, as they were skipped on both sides: {', '.join(skipped)}"

    @property
    def moved_interval(self) -> str | None:
        if self.before.run_id.startswith("manual") and self.before.interval != self.after.interval:
            return "Airflow 3 gives a manual run the interval of the moment of triggering, whatever its date"
        return None


def _compare_callbacks(
    before: dict[str, str], after: dict[str, str], task_id: str | None
) -> Iterator[Difference]:
    for name in keys_of_either(before, after):
        old, new = before.get(name, NOT_CALLED), after.get(name, NOT_CALLED)
        if _kind(old) != _kind(new):
            yield Difference("callback", old, new, task_id, name)


def _state(task: TaskOutcome | None) -> str | None:
    return _with_reason(task.state, task.error * (task.state == "failed")) if task else None


def _kind(error: str) -> str:
    return error.partition(":")[0]


def _with_reason(state: str, reason: str) -> str:
    return f"{state} ({summary(reason)})" if reason else state

"""Give each DAG its verdict."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec.structs import replace

from codemods.verify.airflow_process import Trigger
from codemods.verify.differences import Difference, compare_dags, compare_runs
from codemods.verify.import_errors import missing_package, remedy, summary
from codemods.verify.intent import Intent
from codemods.verify.sides import DagKey, Side
from codemods.verify.snapshots import Dag, LoadedFile

T = TypeVar("T")
Verdict = Literal["same", "changed on purpose", "different", "not checked"]
# Given a DAG's id and its two forms, the runs to compare: a trigger for each side.
RunPlan = Callable[[str, Dag, Dag], Sequence[tuple[Trigger, Trigger]]]


class Result(msgspec.Struct):
    path: Path
    dag_id: str | None  # None for a file whose DAGs are unknown because it did not load.
    differences: list[Difference] = []
    unchecked: str | None = None  # Why the comparison could not be made or finished.
    notes: list[str] = []

    @property
    def verdict(self) -> Verdict:
        if any(difference.rule is None for difference in self.differences):
            return "different"
        if self.unchecked:
            return "not checked"
        return "changed on purpose" if self.differences else "same"

    @property
    def rules(self) -> list[str]:
        return sorted({difference.rule for difference in self.differences if difference.rule})


def side_by_side(on_2: Callable[[], T], on_3: Callable[[], T]) -> tuple[T, T]:
    pool = ThreadPoolExecutor(1)
    try:
        before = pool.submit(on_2)
        after = on_3()
        return before.result(), after
    finally:
        pool.shutdown(wait=False)  # After Ctrl-C, closing the Airflow process ends the thread.


@dataclass(frozen=True)
class Judge:
    """Compares two loaded sides."""

    before: Side
    after: Side
    airflow3_schedules: bool = False
    _second_readings: dict[tuple[Path, Path], tuple[LoadedFile, LoadedFile]] = field(
        default_factory=dict, init=False
    )

    def results(self, plan: RunPlan | None = None) -> list[Result]:
        pairs = self._pairs()
        results = [
            self._compare(key, pairs[key], plan) if key in pairs else self._lost(key)
            for key in self.before.dags
        ]
        results += self._failed_on_2()
        results += self._only_on_3(set(pairs.values()))
        return sorted(results, key=lambda result: (result.path, result.dag_id or ""))

    def _pairs(self) -> dict[DagKey, DagKey]:
        """A DAG is looked for in its own file, and then in any other."""
        moved = {key.dag_id: key for key in self.after.dags if key not in self.before.dags}
        pairs = {
            key: key if key in self.after.dags else moved.pop(key.dag_id, None) for key in self.before.dags
        }
        return {old: new for old, new in pairs.items() if new}

    def _compare(self, old_key: DagKey, new_key: DagKey, plan: RunPlan | None) -> Result:
        old, new = self.before.dags[old_key], self.after.dags[new_key]
        intent = Intent(old, new, self.airflow3_schedules)
        result = Result(*old_key, [replace(d, rule=intent.rule_for(d)) for d in compare_dags(old, new)])
        if result.verdict == "different":
            self._set_aside_unsteady(result, old_key, new_key)
        result.notes += [
            f"task {task_id}, {name}: not compared, as it renders on neither side ({error})"
            for task_id, task in old.tasks.items()
            for name, error in task.render_errors.items()
            if task_id in new.tasks and name in new.tasks[task_id].render_errors
        ]
        for triggers in plan(old_key.dag_id, old, new) if plan else ():
            self._compare_run(result, intent, (old_key, new_key), triggers)
        return result

    def _set_aside_unsteady(self, result: Result, old_key: DagKey, new_key: DagKey) -> None:
        """What differs between two readings of the same code says nothing about the migration."""
        paths = old_key.path, new_key.path
        if paths not in self._second_readings:
            self._second_readings[paths] = side_by_side(
                lambda: self.before.load_again(paths[0]), lambda: self.after.load_again(paths[1])
            )
        again = [file.dags.get(old_key.dag_id) for file in self._second_readings[paths]]
        first = self.before.dags[old_key], self.after.dags[new_key]
        readings = ((earlier, later) for earlier, later in zip(first, again, strict=True) if later)
        unsteady = {difference.subject for pair in readings for difference in compare_dags(*pair)}
        set_aside = [d for d in result.differences if d.subject in unsteady]
        result.differences = [d for d in result.differences if d.subject not in unsteady]
        for difference in set_aside:
            if difference.aspect in ("task", "edge"):
                result.unchecked = "its tasks or edges change each time the file is loaded"
            elif difference.name != "next_run":  # The runs from the start date stand in for it.
                where = f"task {difference.task}, " if difference.task else ""
                what = difference.name or difference.aspect
                what = f"param {what}" if difference.aspect == "param" else what
                result.notes.append(
                    f"{where}{what}: not compared, as it changes each time the file is loaded"
                )

    def _compare_run(
        self, result: Result, intent: Intent, keys: tuple[DagKey, DagKey], triggers: tuple[Trigger, Trigger]
    ) -> None:
        old, new = side_by_side(
            lambda: self.before.run(keys[0], triggers[0]), lambda: self.after.run(keys[1], triggers[1])
        )
        if old.state == "unfinished":
            result.unchecked = f"on Airflow 2, {old.reason}"
            return
        if old.state == new.state == "refused":
            result.unchecked = f"both sides refuse the conf: {old.reason}"
            return
        result.differences += [
            replace(difference, conf=triggers[1].conf, rule=intent.rule_for_run(difference, old, new))
            for difference in compare_runs(intent.before, old, new)
        ]
        if old.state == new.state:
            failed = ", ".join(dict.fromkeys(task.task_id for task in old.tasks if task.state == "failed"))
            result.notes.append(
                f"the run ended {old.state} on both sides" + (failed and f" (failed: {failed})")
            )

    def _lost(self, key: DagKey) -> Result:
        file = self.after.files.get(key.path)
        if not file or not file.error:
            return Result(*key, [Difference("dag", "present", "absent")])
        if package := missing_package(file.error, self.before.tree):
            return Result(*key, unchecked=f"{package} is not installed with Airflow 3")
        return Result(*key, [Difference("import", "loads", summary(file.error))])

    def _failed_on_2(self) -> Iterator[Result]:
        for path, file in self.before.files.items():
            if file.error and (package := missing_package(file.error, self.before.tree)):
                yield Result(path, None, unchecked=f"{package} is not installed with Airflow 2")
            elif file.error and (advice := remedy(file.error)):
                yield Result(path, None, unchecked=f"{summary(file.error)}; {advice}")
            elif file.error:
                yield Result(path, None, unchecked=f"already fails on Airflow 2: {summary(file.error)}")

    def _only_on_3(self, paired: set[DagKey]) -> Iterator[Result]:
        for path, file in self.after.files.items():
            old_file = self.before.files.get(path)
            if old_file and old_file.error:
                continue
            for dag_id in file.dags:
                if (path, dag_id) not in paired:
                    yield Result(path, dag_id, [Difference("dag", "absent", "present")])
            lost_a_dag = old_file and any(dag_id not in file.dags for dag_id in old_file.dags)
            if file.error and not lost_a_dag:
                was = "loads" if old_file else "not read"
                yield Result(path, None, [Difference("import", was, summary(file.error))])

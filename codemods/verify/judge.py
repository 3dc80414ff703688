"""Give each DAG its verdict."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from codemods.core.settings import Settings
from codemods.verify import import_errors, subdags, unsteady
from codemods.verify.airflow_process import Trigger
from codemods.verify.differences import SLA_SETTINGS, Difference, changed_defaults, compare_dags
from codemods.verify.edited_code import EditedCode, Reached
from codemods.verify.import_errors import Obstacle, summary
from codemods.verify.intent import Intent
from codemods.verify.migration import Migration
from codemods.verify.old_reads import lost_defaults
from codemods.verify.runs import RunPair
from codemods.verify.sides import DagKey, Side
from codemods.verify.snapshots import Dag, LoadedFile

MAKES_DAGS = re.compile(rb"\bDAG\(|@dag\b")
T = TypeVar("T")
Verdict = Literal["same", "changed on purpose", "different", "not checked"]
# Given a DAG's id and its two forms, the runs to compare: a trigger for each side.
RunPlan = Callable[[str, Dag, Dag], Sequence[tuple[Trigger, Trigger]]]


class Result(msgspec.Struct):
    path: Path
    dag_id: str | None  # None for a file whose DAGs are unknown because it did not load.
    differences: list[Difference] = []
    unchecked: Obstacle | None = None  # Why the comparison could not be made or finished.
    notes: list[str] = []
    stand_ins: list[str] = []
    was_run: bool = False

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


class _Pair(NamedTuple):
    """A DAG that both sides have."""

    old: DagKey
    new: DagKey
    intent: Intent
    code: list[Reached]
    result: Result
    succeeded: set[str | None]  # What its runs have shown to work.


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
    """Compares two loaded sides. With no `migration`, nothing is on purpose."""

    before: Side
    after: Side
    migration: Migration | None = None
    _second_readings: dict[tuple[Path, Path], tuple[LoadedFile, LoadedFile]] = field(
        default_factory=dict, init=False
    )
    _grouped: set[str] = field(default_factory=set, init=False)  # SubDAGs that are compared as task groups.

    def results(self, plan: RunPlan | None = None) -> list[Result]:
        keys = self._keys()
        pairs = [self._compare(old, new) for old, new in keys.items()]
        if plan:
            self._run(pairs, plan)
        for pair in pairs:
            _account_for_code(pair)
        results = [pair.result for pair in pairs]
        results += (self._lost(key) for key in self.before.dags if key not in keys)
        results += self._failed_on_2()
        results += self._only_on_3(set(keys.values()))
        for result in results:
            files = (side.files.get(result.path, LoadedFile()) for side in (self.before, self.after))
            result.stand_ins = sorted({each for file in files for each in file.stand_ins})
        return sorted(results, key=lambda result: (result.path, result.dag_id or ""))

    @cached_property
    def _migration(self) -> Migration:
        return self.migration or Migration(self.before.tree.root, Settings(), [])

    @cached_property
    def _code(self) -> EditedCode:
        return EditedCode(self.before.tree.root, self.after.tree.root, self._migration)

    @cached_property
    def _dag_ids(self) -> set[str]:
        return {key.dag_id for key in self.before.dags}

    def _keys(self) -> dict[DagKey, DagKey]:
        """A DAG is looked for in its own file, and then in any other."""
        moved = {key.dag_id: key for key in self.after.dags if key not in self.before.dags}
        pairs = {
            key: key if key in self.after.dags else moved.pop(key.dag_id, None) for key in self.before.dags
        }
        return {old: new for old, new in pairs.items() if new}

    def _compare(self, old_key: DagKey, new_key: DagKey) -> _Pair:
        old, new = self.before.dags[old_key], self.after.dags[new_key]
        sources = set(self.before.files[old_key.path].sources)
        told = self._migration.about(old_key.dag_id, sources, self._dag_ids)
        rewrites = [each for each in told if each.fixable]
        groups = self._groups(old_key, new) if any(each.rule == "subdag" for each in rewrites) else {}
        if groups:
            old = subdags.flattened(old, groups, self.before.files[old_key.path].dags)
            self._grouped.update(each.subdag_id for each in groups.values())
            rewrites += (
                each for each in self._migration.findings if each.fixable and self._grouped & {*each.dags}
            )
        joined = frozenset(name for each in groups.values() for name in each.task_ids.values())
        intent = Intent(old, new, self.before.tree.root, self._migration, rewrites, joined)
        result = Result(*old_key, [replace(d, rule=intent.rule_for(d)) for d in compare_dags(old, new)])
        result.differences += (
            Difference("operator", "SubDagOperator", "TaskGroup", name, rule="subdag") for name in groups
        )
        if result.verdict == "different":
            self._set_aside_unsteady(result, old_key, new_key)
        result.differences += lost_defaults(self.before.tree.root, old, self.after.tree.root, new)
        code = self._code.of(old, new)
        result.differences += (difference for each in code for difference in each.differences())
        result.notes += [
            f"task {task_id}, {name}: not compared, as it renders on neither side ({error})"
            for task_id, task in old.tasks.items()
            for name, error in task.render_errors.items()
            if task_id in new.tasks and name in new.tasks[task_id].render_errors
        ]
        result.notes += (f"a default changed: {each}" for each in changed_defaults(old, new))
        held = [old.settings, *(task.settings for task in old.tasks.values())]
        if any(each.get(name) for each in held for name in SLA_SETTINGS):
            result.notes.append("its SLAs are not compared: Airflow 3 ignores them")
        return _Pair(old_key, new_key, intent, code, result, set())

    def _groups(self, old_key: DagKey, new: Dag) -> dict[str, subdags.Group]:
        dags = self.before.files[old_key.path].dags
        return subdags.groups_in(old_key.dag_id, dags[old_key.dag_id], new, dags)

    def _set_aside_unsteady(self, result: Result, old_key: DagKey, new_key: DagKey) -> None:
        """What differs between two readings of the same code says nothing about the migration."""
        paths = old_key.path, new_key.path
        if paths not in self._second_readings:
            self._second_readings.clear()  # A file's DAGs come one after the other.
            self._second_readings[paths] = side_by_side(
                lambda: self.before.load_again(paths[0]), lambda: self.after.load_again(paths[1])
            )
        again = [file.dags.get(old_key.dag_id) for file in self._second_readings[paths]]
        first = self.before.dags[old_key], self.after.dags[new_key]
        on_2, on_3 = (
            {each.subject: each for each in compare_dags(earlier, later)} if later else {}
            for earlier, later in zip(first, again, strict=True)
        )
        differences, result.differences = result.differences, []
        for difference in differences:
            if not unsteady.explains(difference, on_2.get(difference.subject), on_3.get(difference.subject)):
                result.differences.append(difference)
            elif difference.aspect in ("task", "edge"):
                result.unchecked = Obstacle("its tasks or edges change each time the file is loaded")
            elif difference.name != "next_run":  # The runs from the start date stand in for it.
                where = f"task {difference.task}, " if difference.task else ""
                what = difference.name or difference.aspect
                what = f"param {what}" if difference.aspect == "param" else what
                result.notes.append(
                    f"{where}{what}: what changes each time the file is loaded is not compared"
                )

    def _run(self, pairs: list[_Pair], plan: RunPlan) -> None:
        planned = [(pair, plan(pair.old.dag_id, pair.intent.before, pair.intent.after)) for pair in pairs]
        running = {pair.old.dag_id for pair, triggers in planned if triggers}
        runs: list[tuple[_Pair, tuple[Trigger, Trigger]]] = []
        for pair, triggers in planned:
            if triggers and (awaited := set(_awaited(pair.intent.before)) - running):
                names = sorted(awaited)
                pair.result.unchecked = Obstacle(f"it waits for {', '.join(names)}", f"add --run {names[0]}")
            else:
                runs += ((pair, each) for each in triggers)
        since = time.time()
        outcomes = side_by_side(
            lambda: self.before.run([(pair.old, triggers[0]) for pair, triggers in runs]),
            lambda: self.after.run([(pair.new, triggers[1]) for pair, triggers in runs]),
        )
        for (pair, (_, trigger)), old, new in zip(runs, *outcomes, strict=True):
            for name, run in RunPair(
                (pair.intent.before, pair.intent.after), old, new, since
            ).with_triggered():
                _judge_run(pair, run, trigger, name)

    def _lost(self, key: DagKey) -> Result:
        file = self.after.files.get(key.path)
        if not file or not file.error:
            rule = "subdag" if key.dag_id in self._grouped else None
            return Result(*key, [Difference("dag", "present", "absent", rule=rule)])
        if missing := import_errors.on_airflow_3(file.error, self.before.tree):
            return Result(*key, unchecked=missing)
        return Result(*key, [Difference("import", "loads", summary(file.error))])

    def _failed_on_2(self) -> Iterator[Result]:
        for path, file in self.before.files.items():
            if file.error:
                yield Result(path, None, unchecked=import_errors.on_airflow_2(file.error, self.before.tree))
            elif (
                file.stand_ins
                and not file.dags
                and MAKES_DAGS.search((self.before.tree.root / path).read_bytes())
            ):
                yield Result(
                    path, None, unchecked=Obstacle("with stand-ins it makes no DAG", "supply the real values")
                )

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


def _awaited(dag: Dag) -> Iterator[str]:
    waiting = (task for task in dag.tasks.values() if task.given.get("wait_for_completion"))
    return (str(name) for task in waiting if (name := task.rendered.get("trigger_dag_id")))


def _judge_run(pair: _Pair, run: RunPair, trigger: Trigger, name: str | None) -> None:
    result = pair.result
    result.was_run = True
    if run.failure:
        result.unchecked = run.failure
        return
    known = {each.subject for each in result.differences if each.aspect == "rendered" and not each.rule}
    found = [
        replace(each, conf=trigger.conf, run=name, rule=pair.intent.rule_for_run(each, run.before, run.after))
        for each in run.differences()
        if each.subject not in known and each.task not in pair.intent.joined
    ]
    if pair.intent.joined and not name:
        result.notes.append("the results of a SubDAG's tasks are not compared, but for the state of the run")
    result.differences += found
    result.unchecked = result.unchecked or run.gap
    pair.succeeded.update(run.succeeded())
    result.notes += () if name else run.notes()
    if run.moved_interval and any(each.aspect in ("rendered", "value") for each in found):
        result.notes += [run.moved_interval] * (run.moved_interval not in result.notes)


def _account_for_code(pair: _Pair) -> None:
    """For the code that reading cannot vouch for, and no run has."""
    for piece, users, edits in pair.code:
        if not users.isdisjoint(pair.succeeded):
            continue
        if edits.is_ported and not pair.result.unchecked:
            cause, place = f"{piece.name} was ported by hand", f"{piece.path}:{max(piece.line, 1)}"
            pair.result.unchecked = Obstacle(
                cause, "only a run that gets through it can tell: use --run", place
            )
        pair.result.notes += (
            f"{piece.name} was not run, and has an open {each.rule} finding: {each.message}"
            for each in edits.still_open[:1]
        )

"""Tell whether a difference is one that `fix` reported for that place, and has the shape that it makes."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from codemods.verify.differences import Difference
from codemods.verify.migration import Migration, Reported
from codemods.verify.old_reads import keeps_old_default
from codemods.verify.snapshots import Dag, Param, RunOutcome

LEAF_NAME = "work_done"
OLD_QUERY = "BigQueryExecuteQueryOperator"
NOT_NULL = {"not": {"type": "null"}}
RUNS_IN_A_ROW = 400
TEXT_RULES = ("clients", "commands", "config")
WORD = re.compile(r"[^\W_]+")
DATE_PARTS = re.compile(r"\d+")
ANY_TASK = "any task"  # Where an XCom that is pulled with no task comes from on Airflow 2.


@dataclass(frozen=True)
class Intent:
    before: Dag
    after: Dag
    old_root: Path
    migration: Migration
    rewrites: list[Reported]  # Those that `fix` made for this DAG.
    joined: frozenset[str] = frozenset()  # The tasks that were in a SubDAG.

    def rule_for(self, difference: Difference) -> str | None:
        if self._is_teardown_change(difference):
            return "teardown"
        if self.joined and (self._follows_new_id(difference) or self._is_inherited(difference)):
            return "subdag"
        if self._is_new_job(difference):
            return "providers"
        if difference.aspect == "param" and difference.before is None:
            return "params" if self._is_declared_key(difference.name or "", difference.after) else None
        if (difference.task, difference.name) == (None, "doc_md") and self._by("dag-factory"):
            return "dag-factory"  # It shows the DAG's YAML there.
        if difference.aspect == "operator" or (difference.name, difference.before) == ("doc_md", None):
            return self._decorating_rule(difference.task)  # A decorator takes the function's docstring.
        if self.migration.settings.schedules == "airflow3" and self._follows_from_new_schedule(difference):
            return "schedule"
        if difference.aspect == "rendered" and self._names_the_source(difference):
            return "xcom"
        if difference.aspect in ("setting", "rendered", "code") and (rule := self._text_rule(difference)):
            return rule
        if difference.aspect == "setting" and difference.task:
            return self._argument_rule(difference)
        return None

    def rule_for_run(self, difference: Difference, before: RunOutcome, after: RunOutcome) -> str | None:
        if difference.aspect == "run":
            if (before.state, after.state) == ("failed", "refused") and self._gained_required_param:
                return "params"
            if self._teardown_decided_run(before, after):
                return "teardown"
        return self.rule_for(difference)

    def _by(self, rule: str) -> list[Reported]:
        return [each for each in self.rewrites if each.rule == rule]

    def _follows_new_id(self, difference: Difference) -> bool:
        """For the name that is shown for a task of a SubDAG, and its results as other tasks take them."""
        before, after = difference.before, difference.after
        if difference.task not in self.joined or not (isinstance(before, str) and isinstance(after, str)):
            return False
        if difference.name == "task_display_name":
            return after == difference.task and after.endswith(f".{before}")
        groups = {each.partition(".")[0] for each in self.joined}
        return any(after.replace(f"<xcom {each}.", "<xcom ") == before for each in groups)

    def _is_inherited(self, difference: Difference) -> bool:
        """For a default of the parent, which `fix` said would reach the tasks of a SubDAG."""
        if difference.task not in self.joined or difference.aspect != "setting":
            return False
        told = (each.differs.partition("the parent's ")[2].partition(".")[0] for each in self._by("subdag"))
        is_own = difference.field in self.before.tasks[difference.task or ""].given
        return not is_own and any(difference.field in each.split(", ") for each in told)

    def _is_new_job(self, difference: Difference) -> bool:
        """For BigQuery's query operator, if the job has the query that it had."""
        old, new = (dag.tasks.get(difference.task or "") for dag in (self.before, self.after))
        if not (old and new and difference.aspect == "operator" and old.operator == OLD_QUERY):
            return False
        job = new.rendered.get("configuration")
        query = job.get("query", {}) if isinstance(job, dict) else {}
        was = (old.rendered.get("sql"), old.settings.get("use_legacy_sql"))
        is_same = (query.get("query"), query.get("useLegacySql")) == was
        return is_same and any(each.names(new.operator) for each in self._by("providers"))

    def _was_told(self, *task_ids: str) -> bool:
        """By one teardown finding. It names one of the tasks that a line makes, if `fix` could know any."""
        tasks = self.before.tasks

        def origins(finding: Reported) -> set[str]:
            return {task.origin for name, task in tasks.items() if finding.names(name.rpartition(".")[2])}

        named = map(origins, self._by("teardown"))
        return any(not each or each.issuperset(tasks[name].origin for name in task_ids) for each in named)

    @cached_property
    def _new_teardowns(self) -> set[str]:
        return {
            task_id
            for task_id, old in self.before.tasks.items()
            if (new := self.after.tasks.get(task_id))
            and (old.role, old.trigger_rule) == ("work", "all_done")
            and new.role == "teardown"
            # With a setup, a teardown's own rule no longer runs it whenever it ran.
            and new.trigger_rule
            == ("all_done" if self.after.setups_of(task_id) else "all_done_setup_success")
            and new.settings["on_failure_fail_dagrun"] == (self.migration.settings.teardown_failure == "fail")
            and self._was_told(task_id)
            and self._has_its_leaf(task_id)
        }

    def _has_its_leaf(self, teardown: str) -> bool:
        """If `fix` said that a leaf would keep failed work from being hidden."""
        told = [each for each in self._by("teardown") if each.names(teardown.rpartition(".")[2])]
        if not told or not all(LEAF_NAME in each.message for each in told):
            return True
        leaves = (task for name, task in self.after.tasks.items() if name not in self.before.tasks)
        return any(not self._ancestors(teardown).isdisjoint(leaf.upstream) for leaf in leaves)

    @cached_property
    def _new_pairs(self) -> set[tuple[str, str]]:
        """Each new teardown with those of its setups that already ran before it."""
        pairs = ((setup, each) for each in self._new_teardowns for setup in self.after.setups_of(each))
        return {pair for pair in pairs if pair[0] in self._ancestors(pair[1]) and self._was_told(*pair)}

    @cached_property
    def _new_leaves(self) -> set[str]:
        if not self._new_teardowns:
            return set()
        with_children = {upstream for upstream, _ in self.after.edges}
        return {
            task_id
            for task_id, task in self.after.tasks.items()
            if task_id not in self.before.tasks
            and task_id not in with_children
            and task_id.rpartition(".")[2].startswith(LEAF_NAME)
            and (task.operator, task.role) == ("EmptyOperator", "work")
            and task.trigger_rule in ("all_success", "none_failed")  # It fails with the work.
        }

    def _ancestors(self, task_id: str) -> set[str]:
        found: set[str] = set()
        pending = [task_id]
        while pending:
            parents = set(self.before.tasks[pending.pop()].upstream) - found
            found |= parents
            pending += parents
        return found

    def _is_teardown_change(self, difference: Difference) -> bool:
        task = difference.task
        match difference.aspect:
            case "role" if (difference.before, difference.after) == ("work", "setup"):
                return any(task == setup for setup, _ in self._new_pairs)
            case "role" | "trigger rule":
                return task in self._new_teardowns
            case "setting":
                return difference.name == "on_failure_fail_dagrun" and task in self._new_teardowns
            case "task":
                return task in self._new_leaves
            case "edge" if difference.after:
                return task in self._new_leaves or (difference.name, task) in self._new_pairs
        return False

    def _teardown_decided_run(self, before: RunOutcome, after: RunOutcome) -> bool:
        failed = {task.task_id for task in after.tasks if task.state == "failed"}
        if not self._new_teardowns or not failed:
            return False
        if (before.state, after.state) == ("success", "failed"):  # A good cleanup hid failed work.
            return any(failed & self._ancestors(teardown) for teardown in self._new_teardowns)
        # Under `--teardown-failure ignore`.
        return (before.state, after.state) == ("failed", "success") and bool(failed & self._new_teardowns)

    def _is_declared_key(self, key: str, param: Param) -> bool:
        told = [each for each in self._by("params") if f"conf[{key!r}]" in each.message]
        is_typed = self.migration.settings.typed_params and param.schema.keys() == {"type"}
        return (
            bool(told)
            and param.required == any(each.names("refused") for each in told)
            and (not param.schema or is_typed or (param.required and param.schema == NOT_NULL))
            and keeps_old_default(self.old_root, self.before, key, param)
        )

    @property
    def _gained_required_param(self) -> bool:
        new = (each for each in self.after.params.items() if each[0] not in self.before.params)
        return any(param.required and self._is_declared_key(key, param) for key, param in new)

    def _decorating_rule(self, task_id: str | None) -> str | None:
        if not task_id:
            return None
        old, new = self.before.tasks[task_id], self.after.tasks[task_id]
        is_its_task_form = "DecoratedOperator" in new.classes and old.operator in new.classes[1:]
        if not is_its_task_form or old.skips_others != new.skips_others:
            return None
        rule = "branch" if new.skips_others else "python-task"
        rule = "short-circuit" if "ShortCircuitOperator" in new.classes else rule
        return rule if self._by(rule) else None

    def _names_the_source(self, difference: Difference) -> bool:
        """Whether pulls that named no task now name one, which `fix` told of, and nothing else changed."""
        if not isinstance(difference.before, str) or ANY_TASK not in difference.before:
            return False
        pattern = re.escape(difference.before).replace(re.escape(ANY_TASK), r"([\w.-]+)")
        # With a task named, a default is returned only if no map index is looked through.
        match = re.fullmatch(pattern, str(difference.after).replace(", map_indexes=-1", ""))
        others = self.before.tasks.keys() - {difference.task}
        return bool(match and self._by("xcom") and others.issuperset(match.groups()))

    def _text_rule(self, difference: Difference) -> str | None:
        """For a link, a command or an option's name within a string, if `fix` wrote each new word."""
        told = [each for each in self.rewrites if each.rule in TEXT_RULES]
        if not told or not isinstance(difference.before, str) or not isinstance(difference.after, str):
            return None
        old, new = (Counter(WORD.findall(each)) for each in (difference.before, difference.after))
        written = {each: set(WORD.findall(self.migration.line_of(each))) for each in told}
        fitting = [each for each, words in written.items() if words & (new - old).keys()]
        words = set().union(*(written[each] for each in fitting))
        return fitting[0].rule if fitting and words.issuperset(new - old) else None

    def _argument_rule(self, difference: Difference) -> str | None:
        """For an argument that `fix` took away, or gave another name or form."""
        old, new = self.before.tasks[difference.task or ""], self.after.tasks[difference.task or ""]
        name = difference.field
        gone, come = old.given.keys() - new.given.keys(), new.given.keys() - old.given.keys()
        is_replaced = bool(gone and come) and (name in gone or name not in old.given)
        is_recast = (
            name in old.given and name in new.given and type(difference.before) is not type(difference.after)
        )
        for each in (each for each in self.rewrites if each.rule in ("providers", "arguments")):
            is_dropped = name in gone and not each.names("now") and name not in self.migration.line_of(each)
            has_successor = name in gone and any(map(each.names, new.given))
            if each.names(name) and (is_replaced or is_recast or is_dropped or has_successor):
                return each.rule
            if old.operator != new.operator and each.names(old.operator) and (is_replaced or name in gone):
                return each.rule
        return None

    def _follows_from_new_schedule(self, difference: Difference) -> bool:
        if difference.aspect == "schedule":
            return difference.name in ("runs", "next_run", "catchup") and self._keeps_run_times
        is_alike = _without_numbers(difference.before) == _without_numbers(difference.after)
        has_moved = self.before.schedule.runs != self.after.schedule.runs
        return difference.aspect in ("rendered", "value") and has_moved and is_alike

    @property
    def _keeps_run_times(self) -> bool:
        """Airflow 3's meaning adds a run at the very start, and moves no other."""
        old, new = (
            [run.at for run in dag.schedule.runs[:RUNS_IN_A_ROW]] for dag in (self.before, self.after)
        )
        return set(old[:-1]) <= set(new) and set(new[1:]) <= set(old)


def _without_numbers(value: Any) -> str:
    return DATE_PARTS.sub("0", str(value))

"""Tell from its shape whether a difference is one that a rule makes on purpose."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from codemods.verify.differences import Difference
from codemods.verify.snapshots import Dag, RunOutcome

LEAF_NAME = "work_done"
DATE_PARTS = re.compile(r"\d+")


@dataclass(frozen=True)
class Intent:
    before: Dag
    after: Dag
    airflow3_schedules: bool = False

    def rule_for(self, difference: Difference) -> str | None:
        if self._is_teardown_change(difference):
            return "teardown"
        if difference.aspect == "param" and difference.before is None:
            return "params"
        if difference.aspect == "operator":
            return self._decorating_rule(difference)
        if self.airflow3_schedules and self._follows_from_new_schedule(difference):
            return "schedule"
        return None

    def rule_for_run(self, difference: Difference, before: RunOutcome, after: RunOutcome) -> str | None:
        if difference.aspect == "run":
            if (before.state, after.state) == ("failed", "refused") and self._gained_required_param:
                return "params"
            if self._teardown_decided_run(before, after):
                return "teardown"
        return self.rule_for(difference)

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
        }

    @cached_property
    def _new_pairs(self) -> set[tuple[str, str]]:
        """Each new teardown with those of its setups that already ran before it."""
        pairs = ((setup, each) for each in self._new_teardowns for setup in self.after.setups_of(each))
        return {(setup, teardown) for setup, teardown in pairs if setup in self._ancestors(teardown)}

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
            and task.operator == "EmptyOperator"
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

    @property
    def _gained_required_param(self) -> bool:
        return any(
            param.required and name not in self.before.params for name, param in self.after.params.items()
        )

    def _decorating_rule(self, difference: Difference) -> str | None:
        task_id = difference.task or ""
        old, new = self.before.tasks[task_id], self.after.tasks[task_id]
        is_its_task_form = "DecoratedOperator" in new.classes and difference.before in new.classes
        if not is_its_task_form or old.skips_others != new.skips_others:
            return None
        if "ShortCircuitOperator" in new.classes:
            return "short-circuit"
        return "branch" if new.skips_others else "python-task"

    def _follows_from_new_schedule(self, difference: Difference) -> bool:
        if difference.aspect == "schedule":
            return difference.name in ("runs", "next_run", "catchup")
        is_alike = _without_numbers(difference.before) == _without_numbers(difference.after)
        has_moved = self.before.schedule.runs != self.after.schedule.runs
        return difference.aspect in ("rendered", "value") and has_moved and is_alike


def _without_numbers(value: Any) -> str:
    return DATE_PARTS.sub("0", str(value))

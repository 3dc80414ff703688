"""Choosing the edits for a set of teardowns.

A loop or a factory makes several tasks with the same code. An edit is chosen only if it is right for every
task that it would reach.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from codemods.core.edits import Edit
from codemods.model.graph import DagNode, TaskNode
from codemods.model.project import Project
from codemods.rules.teardown.leaf import Leaf, Leaves, watched_by_leaf
from codemods.rules.teardown.markers import Markers, Marking
from codemods.rules.teardown.places import Places, Reach
from codemods.rules.teardown.plan import Plan

_Way = TypeVar("_Way", Marking, Leaf)


class Writer:
    """Tasks that no edit fits are left in `unmarkable` or `without_leaf`."""

    def __init__(
        self, project: Project, places: Places, plans: list[Plan], homes: Mapping[TaskNode, Reach]
    ) -> None:
        self._places, self._homes = places, homes
        self._plans = {plan.cleanup: plan for plan in plans}
        self._markings: dict[TaskNode, Marking] = {}
        self._leaves: dict[TaskNode, Leaf] = {}
        self.unmarkable: list[TaskNode] = []
        self.without_leaf: list[TaskNode] = []
        self._mark(Markers(project, places, plans))
        if project.settings.teardown_failure == "fail" and not self.unmarkable:
            self._add_leaves()

    def reach(self, task: TaskNode) -> Reach:
        return self._markings[task].reach

    def edits(self, task: TaskNode) -> list[Edit]:
        marking, leaf = self._markings[task], self._leaves.get(task)
        return [*marking.edits, *(leaf.edits if leaf else ())]

    def _agreements(
        self, task: TaskNode, ways: Callable[[TaskNode], Iterator[_Way]], chosen: Mapping[TaskNode, _Way]
    ) -> Iterator[dict[TaskNode, _Way]]:
        """Each of a task's ways that all the tasks within its reach have too."""
        for way in ways(task):
            if len(way.reach) < len(self._homes[task]):
                continue
            agreement = {}
            for peer in self._places.reached(way.reach):
                offered = ways(peer) if peer in self._plans and peer not in chosen else ()
                if not (same := next((each for each in offered if each.edits == way.edits), None)):
                    break
                agreement[peer] = same
            else:
                yield agreement

    def _mark(self, markers: Markers) -> None:
        def ways(task: TaskNode) -> Iterator[Marking]:
            return markers.ways(self._plans[task])

        failed: set[Reach] = set()
        for task in self._plans:
            if task in self._markings or self._homes[task] in failed:
                continue
            if agreement := next(self._agreements(task, ways, self._markings), None):
                self._markings |= agreement
            else:
                self.unmarkable.append(task)
                failed.add(self._homes[task])

    def _add_leaves(self) -> None:
        roles = {setup: "setup" for plan in self._plans.values() for setup in plan.setups}
        roles |= dict.fromkeys(self._plans, "teardown")

        def ways(task: TaskNode) -> Iterator[Leaf]:
            return Leaves(self._places, self._plans[task], self._markings[task], roles).ways()

        dags = {task.dag for task in self._plans if task.dag}
        taken: set[tuple[DagNode | None, str]] = {(dag, t.fact.task_id) for dag in dags for t in dag.tasks}
        watched: dict[TaskNode, TaskNode] = {}  # by the leaf of this teardown
        failed: set[Reach] = set()
        # Teardowns that share their work share one leaf, which goes with the least conditional of them.
        for task in sorted(self._plans, key=_conditions):
            work = watched_by_leaf(self._plans[task])
            is_covered = all(each in watched and watched[each].exists_with(task) for each in work)
            if is_covered or task in self._leaves or self._homes[task] in failed:
                continue
            for agreement in self._agreements(task, ways, self._leaves):
                ids = {(peer.dag, leaf.task_id) for peer, leaf in agreement.items()}
                if len(ids) == len(agreement) and ids.isdisjoint(taken):
                    taken |= ids
                    self._leaves |= agreement
                    watched |= {
                        each: peer for peer in agreement for each in watched_by_leaf(self._plans[peer])
                    }
                    break
            else:
                self.without_leaf.append(task)
                failed.add(self._homes[task])


def _conditions(task: TaskNode) -> tuple[int, bool]:
    return len(task.fact.region), task.fact.placement.block is not None

"""Turn an `all_done` cleanup into a teardown, paired with the task that created the resource.

The creator is found from a provider's create and delete operators, a shared resource argument, a folder or
table that one makes and the other removes, XCom flow, and mirrored names. Where we cannot tell, name it in
a comment on or above the cleanup: `# airflow-codemods: setup=create_cluster`, or `setup=none`. The teardown
stays unpaired if no work lies between the two, or if a setup would overrule another task's trigger rule.

The cleanup runs whenever it ran before. A creator can fail after allocating, and Airflow would then leave its
teardown out, so a paired one has its trigger rule set back to `all_done`.

A failed cleanup still fails the run, and a no-op `work_done` leaf is added where failed work would
otherwise be hidden by a good cleanup. `--teardown-failure ignore` gives Airflow's default instead, with no
extra task.

Most `all_done` tasks are no cleanups and stay as they are. So does a cleanup that runs before its creator,
that a short circuit skips, whose wiring cannot be followed, or whose graph other code goes through. One that
ends a task group which others follow is marked after that wiring, so that the edges stay, and only if it has
the comment.
"""

from collections.abc import Iterator

from codemods.core.edits import Edit
from codemods.core.findings import Finding, finding
from codemods.core.grouping import grouped
from codemods.core.spans import Site
from codemods.model.graph import TaskNode
from codemods.model.project import Project
from codemods.rules.shared import checklist
from codemods.rules.teardown.leaf import LEAF, watched_by_leaf
from codemods.rules.teardown.places import Places, Reach
from codemods.rules.teardown.plan import (
    BY_HAND,
    Cleanup,
    Plan,
    find_cleanups,
    make_plans,
    would_notice_a_leaf,
)
from codemods.rules.teardown.writer import Writer

BEFORE = """
create = BashOperator(task_id="create_sandbox", bash_command="sandbox up")
price = BashOperator(task_id="price_tickets", bash_command="price")
delete = BashOperator(task_id="delete_sandbox", bash_command="sandbox down", trigger_rule="all_done")
create >> price >> delete
"""
AFTER = """
create = BashOperator(task_id="create_sandbox", bash_command="sandbox up")
price = BashOperator(task_id="price_tickets", bash_command="price")
delete = BashOperator(task_id="delete_sandbox", bash_command="sandbox down").as_teardown(
    setups=create, on_failure_fail_dagrun=True
)
# Clean up even if the setup failed, as it may have left something behind.
delete.trigger_rule = "all_done"
create >> price >> delete
# work_done fails the run when the work failed but its teardown succeeded.
price >> EmptyOperator(task_id="work_done")
"""

_NO_PLACE_TO_PAIR = "no statement has both it and its creator at hand for every task that this code makes"
_NO_PLACE_TO_MARK = f"it is in no variable at a place where it alone could be marked. {BY_HAND}"
_NO_PLACE_FOR_LEAF = (
    "there is no place to add the leaf that keeps failed work visible. Assign it to a variable where it is "
    "wired, or use --teardown-failure ignore."
)
_LEAF_WOULD_BE_SEEN = (
    "other code goes through the DAG's tasks, and would meet the leaf that keeps failed work visible. "
    "Use --teardown-failure ignore, which adds none."
)
_NOTE = "A run that is marked success or failed by hand still runs its teardowns before it ends."


def find(project: Project) -> Iterator[Finding]:
    if cleanups := find_cleanups(project):
        yield from _Teardowns(project, cleanups).findings()


class _Teardowns:
    """The cleanups that come from the same code, their home, are rewritten or left together."""

    def __init__(self, project: Project, cleanups: dict[TaskNode, Cleanup]) -> None:
        self._project, self._cleanups, self._places = project, cleanups, Places(project)
        self._homes = {task: self._home(task) for task in cleanups}
        self._by_home = grouped(cleanups, self._homes.__getitem__)
        self._declined: dict[Reach, tuple[TaskNode, str]] = {}
        self._unpaired: dict[TaskNode, str] = {}
        for task, cleanup in cleanups.items():
            if cleanup.objection:
                self._decline(task, cleanup.objection)
            elif factory := self._places.untraced_factory(task):
                self._decline(task, f"not every DAG that calls {factory.name} can be followed. {BY_HAND}")

    def _home(self, task: TaskNode) -> Reach:
        """The last calls on its way, from the one that asks for all_done. A general factory is no home."""
        route, given = task.route, task.given("trigger_rule")
        written = given.written.origin if given and given.written else None
        asking = Site(written.path, written.holder) if written else None
        start = route.index(asking) if asking in route else len(route) - 1
        while start and not all(each in self._cleanups for each in self._places.reached(route[start:])):
            start -= 1
        return route[start:]

    def _decline(self, task: TaskNode, reason: str) -> None:
        self._declined.setdefault(self._homes[task], (task, reason))

    def _settle(self) -> tuple[list[Plan], Writer]:
        """Each teardown changes what its neighbours may be, so plan again until none drops out."""
        while True:
            left = (task for task, home in self._homes.items() if home not in self._declined)
            plans = make_plans(
                self._project, {task: self._cleanups[task].creators for task in left}, self._unpaired
            )
            with_leaf = (
                filter(watched_by_leaf, plans) if self._project.settings.teardown_failure == "fail" else ()
            )
            if noticed := [plan.cleanup for plan in with_leaf if would_notice_a_leaf(self._project, plan)]:
                for task in noticed:
                    self._decline(task, _LEAF_WOULD_BE_SEEN)
                continue
            writer = Writer(self._project, self._places, plans, self._homes)
            if not (writer.unmarkable or writer.without_leaf):
                return plans, writer
            for task in writer.unmarkable:
                self._unpair_or_decline(task, plans)
            for task in writer.without_leaf:
                self._make_room_for_leaf(task, plans)

    def _make_room_for_leaf(self, task: TaskNode, plans: list[Plan]) -> None:
        """Another teardown's setup, directly upstream, can be what rules out a leaf."""
        above = set(task.upstream)
        others = [plan.cleanup for plan in plans if plan.cleanup is not task and above & set(plan.setups)]
        self._unpaired |= dict.fromkeys(others, f"its setup would also come before {task.name}")
        if not others:
            self._decline(task, _NO_PLACE_FOR_LEAF)

    def _unpair_or_decline(self, task: TaskNode, plans: list[Plan]) -> None:
        sharing = [plan for plan in plans if self._homes[plan.cleanup] == self._homes[task]]
        if any(plan.setups for plan in sharing):
            reason = next((plan.unpaired for plan in sharing if plan.unpaired), _NO_PLACE_TO_PAIR)
            self._unpaired |= {plan.cleanup: reason for plan in sharing}
        else:
            self._decline(task, _NO_PLACE_TO_MARK)

    def findings(self) -> Iterator[Finding]:
        plans, writer = self._settle()
        for home, (task, reason) in self._declined.items():
            message = f"{task.name} does not become a teardown: {reason}"
            yield finding(home[0], "modernize", message, dags=_dag_names(self._by_home[home]))
        edits = self._edits_by_home(plans, writer)
        for reach, alike in grouped(plans, lambda plan: writer.reach(plan.cleanup)).items():
            plan, dags = alike[0], _dag_names([each.cleanup for each in alike])
            name, effects = plan.cleanup.name, " ".join(self._effects(plan))
            paired = f", paired with {_names(plan.setups)}" if plan.setups else ""
            message = f"The cleanup {name} can be a teardown{paired}. {effects}"
            differs = f"{name} is a teardown. {effects}"
            checklist.add(self._project, _NOTE)
            together = edits[self._homes[plan.cleanup]]
            yield finding(reach[0], "modernize", message, *together, differs=differs, dags=dags)

    def _edits_by_home(self, plans: list[Plan], writer: Writer) -> dict[Reach, tuple[Edit, ...]]:
        """The teardowns of one DAG rely on each other, so each finding holds the edits of them all."""
        by_dag = grouped((plan.cleanup for plan in plans), lambda task: task.dag)
        edits: dict[Reach, tuple[Edit, ...]] = {}
        for plan in plans:
            if self._homes[plan.cleanup] in edits:
                continue
            linked, tasks = [self._homes[plan.cleanup]], []
            for home in linked:
                tasks += self._by_home[home]
                neighbours = (each for task in self._by_home[home] for each in by_dag.pop(task.dag, ()))
                homes = dict.fromkeys(self._homes[each] for each in neighbours)
                linked += [each for each in homes if each not in linked]
            together = tuple(dict.fromkeys(edit for task in tasks for edit in writer.edits(task)))
            edits |= dict.fromkeys(linked, together)
        return edits

    def _effects(self, plan: Plan) -> Iterator[str]:
        """What differs after the rewrite."""
        if plan.setups:
            yield f"Clearing the work also reruns {_names(plan.setups)} and the teardown."
        else:
            yield f"It is unpaired, because {plan.unpaired}."
        if self._project.settings.teardown_failure == "ignore":
            is_last = not plan.cleanup.downstream
            yield "Failed work now fails the run" + (
                ", and its own failure no longer does." if is_last else "."
            )
        elif plan.work:
            carries_on = all(each.trigger_rule == "all_done" for each in plan.work)
            failed = f"A failure of {_names(plan.work)}" if carries_on else "Failed work"
            yield f"{failed} now fails the run, through a no-op {LEAF} task."


def _names(tasks: list[TaskNode]) -> str:
    return " and ".join(task.name for task in tasks)


def _dag_names(tasks: list[TaskNode]) -> tuple[str, ...]:
    return tuple(sorted({name for task in tasks for name in task.dag_names}))

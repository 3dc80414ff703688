"""Turn an `all_done` cleanup into a teardown, paired with the task that created the resource.

The creator is found from a provider's create and delete operators, a shared resource argument or folder,
XCom flow, and mirrored names. Where we cannot tell, name it in a comment on or above the cleanup:
`# airflow-codemods: setup=create_cluster`, or `setup=none`. The teardown stays unpaired if the creator
can fail after allocating, or if a setup would overrule another task's trigger rule.

A failed cleanup still fails the run, and a no-op `work_done` leaf is added where failed work would
otherwise be hidden by a good cleanup. `--teardown-failure ignore` gives Airflow's default instead, with no
extra task. Most `all_done` tasks are no cleanups and stay as they are. So does a cleanup that runs before
its creator, follows a short circuit, or ends a task group that others follow.
"""

from collections.abc import Iterator

from codemods.facts.pipeline import options_of
from codemods.facts.syntax import Site
from codemods.findings import Finding, finding
from codemods.model.graph import TaskNode
from codemods.model.project import Project, grouped
from codemods.rewrite.edits import AddLines, Edit
from codemods.rules import _resources as resources
from codemods.rules._teardown_edits import LEAF, Plan, Unwritable, Writer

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
create >> price >> delete
# work_done fails the run when the work failed but its teardown succeeded.
price >> EmptyOperator(task_id="work_done")
"""

_BY_HAND = "Call .as_teardown(setups=...) by hand if it should be one."


def find(project: Project) -> Iterator[Finding]:
    yield from _Teardowns(project).findings()


class _Teardowns:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._declined: dict[Site, str] = {}
        self._unpaired: dict[TaskNode, str] = {}
        self._creators: dict[TaskNode, list[TaskNode]] = {}
        self._edits: dict[Site, list[Edit]] = {}
        self._plans: dict[TaskNode, Plan] = {}
        ruled = [task for task in project.tasks if "all_done" in options_of(task.trigger_rule)]
        self._by_site = grouped(project.tasks, lambda task: task.fact.site) if ruled else {}
        self._candidates = grouped(filter(self._is_cleanup, ruled), lambda task: task.fact.site)
        self._writer = Writer(project, lambda task: self._by_site[task.fact.site])

    def _is_cleanup(self, task: TaskNode) -> bool:
        if self._project.files[task.file].is_test:
            return False
        named = resources.named_creator(self._project, task)
        verdict = True if named else resources.frees_something(task)
        if verdict is False:
            return False
        ancestors = list(task.walk(downwards=False, certain=True))
        if named:
            names = named[0].split(",")
            self._creators[task] = [
                e
                for e in ancestors
                if {e.fact.task_id, e.name.rpartition(".")[2], e.fact.placement.variable} & set(names)
            ]
            if names != ["none"] and not self._creators[task]:
                self._declined[task.fact.site] = (
                    f"its comment names {named[0]}, which is no task upstream of it. Correct the comment."
                )
        else:
            self._creators[task] = resources.creators(self._project, task, ancestors)
        return bool(verdict or self._creators[task])

    def findings(self) -> Iterator[Finding]:
        for site, tasks in self._candidates.items():
            if reason := next(filter(None, map(self._objection, tasks)), None):
                self._declined.setdefault(site, reason)
        # Each teardown changes what its neighbours may be, so plan again until none drops out.
        while not self._plan():
            pass
        for site, tasks in self._candidates.items():
            name, dags = tasks[0].name, tuple(sorted({name for task in tasks for name in task.dag_names}))
            if site in self._declined:
                yield finding(
                    site,
                    "modernize",
                    f"The cleanup {name} does not become a teardown: {self._declined[site]}",
                    dags=dags,
                )
            else:
                message, differs = self._describe(tasks[0])
                # The teardowns of one DAG rely on each other, so they land together.
                peers = dict.fromkeys(
                    t.fact.site
                    for task in tasks
                    for t in task.siblings
                    if t in self._plans and t.dag is task.dag
                )
                edits = dict.fromkeys(edit for peer in peers for edit in self._edits[peer])
                yield finding(
                    site,
                    "modernize",
                    f"{message} {differs}",
                    *edits,
                    differs=f"{name} is a teardown. {differs}",
                    dags=dags,
                )

    def _objection(self, task: TaskNode) -> str | None:
        """Why a cleanup must stay as it is."""
        fact, given, project = task.fact, task.given("trigger_rule"), self._project
        ancestors, descendants = list(task.walk(downwards=False)), list(task.walk(downwards=True))
        creators = self._creators[task]
        if not given:
            return f"all_done comes from default_args, as a policy for every task. {_BY_HAND}"
        if given.value != "all_done" or not given.written or not fact.spots:
            return f"its trigger rule is worked out elsewhere. {_BY_HAND}"
        if fact.mapped and project.target == "2.11":
            return (
                "a mapped teardown is written differently for Airflow 3. It is rewritten with a 3.x target."
            )
        if guard := next((each for each in ancestors if each.is_short_circuit), None):
            return f"the short circuit {guard.name} skips it today, and never skips a teardown. If it may always run, call .as_teardown() by hand."
        if not creators:
            later = resources.creators(project, task, descendants) or list(
                filter(resources.creates_something, descendants)
            )
            if later or (descendants and not ancestors):
                return f"it runs before {(later or descendants)[0].name}, so it clears leftovers and frees nothing of this run. Keep it."
        if user := next((each for each in descendants if resources.pulls_from(project, each, task)), None):
            return f"{user.name} uses its result, so it is part of the work. Keep it."
        in_scope = [
            each
            for each in ancestors
            if not creators or each in creators or set(creators) & set(each.walk(downwards=False))
        ]
        is_lost = not task.trace.complete or (task.dag and task.dag.fact.escaped) or fact.escaped
        if is_lost or not fact.upstream or any(each.fact.escaped for each in in_scope):
            return f"its wiring cannot be resolved. {_BY_HAND}"
        if task.dag and task.dag.fact.inspected:
            return f"the code looks at leaves or roots, which a teardown changes. {_BY_HAND}"
        for group in task.groups_around(fact.group):
            if group.followed and not any(
                group in each.groups_around(each.fact.group) for each in task.downstream
            ):
                return (
                    "it ends a task group that other tasks follow, and those would then follow the work, not wait for "
                    "the cleanup. To keep the edges, call .as_teardown(setups=...) after the group is wired."
                )
        return None

    def _plan(self) -> bool:
        """Plan and write every cleanup that is left. False if one had to be declined."""
        active = {site: tasks for site, tasks in self._candidates.items() if site not in self._declined}
        teardowns = {task for tasks in active.values() for task in tasks}
        self._plans, self._edits, self._unpaired = {}, {}, {}
        for task in (task for tasks in active.values() for task in tasks):
            self._plans[task] = self._pair(task, teardowns)
        by_dag = grouped(
            (plan for plan in self._plans.values() if plan.work),
            lambda plan: (plan.cleanup.dag or id(plan.cleanup.siblings), plan.cleanup.prefix),
        )
        for site, tasks in active.items():
            try:
                self._edits[site] = self._write(tasks, by_dag)  # type: ignore[arg-type]
            except Unwritable as reason:
                self._declined[site] = str(reason)
                return False
        return True

    def _pair(self, task: TaskNode, teardowns: set[TaskNode]) -> Plan:
        def stays(each: TaskNode) -> bool:
            return each not in teardowns and each.fact.role != "teardown"

        setups, reason = self._creators[task], None
        ancestors = set(task.walk(downwards=False))
        for setup in setups:
            if sign := resources.may_fail_after_allocating(setup):
                reason = f"{setup.name} has {sign}, so it can fail after allocating, and a paired teardown would then not run"
            scope = [*setup.downstream, *(each for each in setup.walk(downwards=True) if each in ancestors)]
            if other := next(
                (each for each in scope if stays(each) and each.trigger_rule != "all_success"), None
            ):
                reason = f"a setup would overrule the trigger rule of {other.name}"
            if setup in teardowns:
                reason = f"{setup.name} is a cleanup itself"
        if setups and (
            other := next((e for e in task.downstream if stays(e) and e.trigger_rule != "all_done"), None)
        ):
            reason = reason or f"{other.name} follows it, and would no longer run after a failed setup"
        if reason or not setups:
            self._unpaired[task], setups = reason or "no task upstream is clearly its creator", []
        work = [
            e
            for e in task.upstream
            if stays(e) and e not in setups and e.fact.role != "setup" and not any(map(stays, e.downstream))
        ]
        return Plan(task, setups, work)

    def _write(self, tasks: list[TaskNode], by_dag: dict[object, list[Plan]]) -> list[Edit]:
        """The edits for all the tasks that one call makes. Where they share code, they must agree."""
        writer, first = self._writer, tasks[0]
        at_call = len(self._by_site[first.fact.site]) == len(tasks)
        parts: list[list[Edit]] = []
        for task in tasks:
            plan = self._plans[task]
            peers = by_dag.get((task.dag or id(task.siblings), task.prefix), [])
            is_repeated = sum(peer.cleanup.fact.site == task.fact.site for peer in peers) > 1
            is_repeated |= task.dag is None or (task.fact.placement.looped and bool(task.fact.region))
            is_first = len(peers) == 1 and not any(
                each.fact.task_id == task.prefix + LEAF for each in task.siblings if each.dag is task.dag
            )
            parts.append([*writer.marking(plan, at_call), *writer.leaf(plan, is_repeated, is_first)])
        edits = list(dict.fromkeys(edit for part in parts for edit in part))
        for task, part in zip(tasks, parts, strict=True):
            statements = {(spot.path, spot.statement) for spot in task.fact.spots}
            for edit in set(edits).difference(part):
                if not isinstance(edit, AddLines) or (edit.path, edit.span) in statements:
                    raise Unwritable(
                        f"the tasks that this code makes would each need something else. {_BY_HAND}"
                    )
        written = first.given("trigger_rule").written  # type: ignore[union-attr]
        sharing = (
            t for t in self._project.tasks if (given := t.given("trigger_rule")) and given.written == written
        )
        return edits + (writer.unruling(first) if all(task in self._plans for task in sharing) else [])

    def _describe(self, task: TaskNode) -> tuple[str, str]:
        """What the rewrite is, and what differs after it."""
        plan, project = self._plans[task], self._project
        setups = " and ".join(setup.name for setup in plan.setups)
        if setups:
            message = f"The cleanup {task.name} can be a teardown, paired with {setups}."
            effects = [
                f"It no longer runs if {setups} failed or was skipped, and clearing the work reruns both."
            ]
        else:
            message = f"The cleanup {task.name} can be a teardown."
            effects = [f"It is unpaired, because {self._unpaired[task]}."]
        if project.settings.teardown_failure == "ignore":
            effects.append("Its failure no longer fails the run, and failed work does.")
        elif (
            task.fact.mapped
            and project.reaches("3.1")
            and not any(
                isinstance(e, AddLines) and e.span == task.fact.inner.span
                for e in self._edits[task.fact.site]
            )
        ):
            effects.append(
                "Airflow may ignore on_failure_fail_dagrun on a mapped task, so its failure may not fail the run. Failed work does."
            )
        elif plan.work:
            effects.append(f"Failed work now fails the run, through a no-op {LEAF} task.")
        return message, " ".join(effects)

"""Whether a task group would do what a SubDAG did."""

from collections.abc import Iterator
from typing import NamedTuple

from codemods.airflow.objects import DAG, NEIGHBOURS, TASK_LISTS
from codemods.core.spans import Site, Symbol
from codemods.facts.pipeline import Keyed, Listed, Nesting
from codemods.model.graph import DagNode, TaskNode
from codemods.model.project import Project
from codemods.rules.shared.keywords import editable
from codemods.rules.shared.skips import self_skipping
from codemods.rules.shared.subdags import operators_of_subdags

# What a group has no place for. The limits are stated, and the others had no effect on its tasks.
LIMITS_OF_THE_DAG = ("concurrency", "max_active_tasks", "max_active_runs", "dagrun_timeout", "start_date")
LIMITS_OF_THE_OPERATOR = ("retries", "pool", "execution_timeout", "timeout")
_OF_THE_DAG = {"dag_id", "default_args", "schedule", "schedule_interval", "timetable", "catchup"}
_OF_THE_DAG |= {"description", "tags", "doc_md", "default_view", "orientation", "is_paused_upon_creation"}
_OF_THE_OPERATOR = {"task_id", "subdag", "dag", "mode", "poke_interval", "executor", "queue", "owner"}
_OF_THE_OPERATOR |= {"priority_weight", "retry_delay", "start_date", "default_args"}
# The parent's default_args that applied to the SubDAG as one task, and may apply to each of its tasks.
_POLICIES = {"owner", "start_date", "end_date", "retries", "retry_delay", "retry_exponential_backoff", "sla"}
_POLICIES |= {"max_retry_delay", "email", "email_on_failure", "email_on_retry", "execution_timeout", "queue"}
_POLICIES |= {"on_failure_callback", "on_retry_callback", "depends_on_past", "priority_weight", "pool"}
_POLICIES |= {"provide_context", "catchup", "schedule_interval"}
_RENDERING = ("render_template_as_native_obj", "jinja_environment_kwargs", "template_undefined")
_FOR_ALL_UPSTREAM = ("all_success", "all_done", "none_failed", "one_failed")


class Declined(Exception):
    """The message completes "It stays, because"."""


class Plan(NamedTuple):
    operator: TaskNode
    parent: DagNode
    subdag: DagNode
    nesting: Nesting
    keeps_ids: bool
    enters: str  # the parent's variable, if the group has to be made in a new `with` block

    def is_like(self, other: "Plan") -> bool:
        return self.keeps_ids == other.keeps_ids

    @property
    def inherited(self) -> list[str]:
        """The parent's default_args that some task of the SubDAG did not have."""
        own = [{*task.defaults.entries, *task.fact.arguments.entries} for task in self.subdag.tasks]
        return [name for name in self.operator.defaults.entries if not all(name in each for each in own)]


def make_plan(project: Project, operator: TaskNode, subdag: DagNode) -> Plan:
    nesting, parent, given = operator.fact.nesting, operator.dag, operator.given("dag")
    if not (nesting and parent and subdag.tasks):
        raise Declined("its parent or its tasks cannot be followed")
    written = given.written.value if given and given.written else None
    enters = str(written.constant) if written and written.kind == "name" and not nesting.is_in_parent else ""
    names_its_tasks = subdag in project.inspectors(frozenset({"xcom_pull"}))
    keeps_ids = names_its_tasks or any(task.is_branch or task.fact.read_attributes for task in subdag.tasks)
    plan = Plan(operator, parent, subdag, nesting, keeps_ids, enters)
    for check in (_against_the_dag, _against_the_operator, _against_joining, _against_the_edges):
        if reason := next(check(project, plan), None):
            raise Declined(reason)
    return plan


def _against_the_dag(project: Project, plan: Plan) -> Iterator[str]:
    dag, nesting, site = plan.subdag, plan.nesting, plan.subdag.fact.site
    home = project.symbols.around(site)
    calls = (
        use.call.span
        for file, use, name in project.references(DAG)
        if use.call and file.path == site.path and name == DAG
    )
    if site.span not in calls or not nesting.is_beside or not nesting.variable:
        yield "its DAG is not simply made, filled and handed over"
    if dag.fact.escaped or dag.read_attributes or project.symbols.is_tested(home):
        yield "other code uses its DAG"
    is_global = nesting.variable in project.files[site.path].definitions and home.key in (
        "",
        nesting.variable,
    )
    if is_global and project.symbols.is_exported(site.path, nesting.variable):
        yield "other code uses its DAG"
    if not (dag.trace.complete and _has_no_other_callers(project, home)):
        yield "not every use of the code that makes its DAG can be followed"
    for name, given in dag.fact.arguments.entries.items():
        if name not in _OF_THE_DAG and name not in LIMITS_OF_THE_DAG:
            yield f"a group has no {name}"
        if (
            dag.fact.arguments.open
            or not given.written
            or Site(given.written.path, given.written.holder) != site
        ):
            yield "the arguments of its DAG are not all written in the call"
    joins = (task.given("dag") for task in dag.tasks)
    places = {(at := editable(each)) and at.site for each in joins if each}
    if places != {Site(site.path, span) for span in nesting.given_at}:
        yield "its DAG is passed on to other code"
    for task in dag.tasks:
        is_inside = any(
            each.path == site.path and block.holds(each.span)
            for each in task.route
            for block in nesting.blocks
        )
        if not (is_inside or task.given("dag")):
            yield f"{task.name} joins its DAG in a way that a group does not offer"


def _has_no_other_callers(project: Project, factory: Symbol) -> bool:
    """Code that shows neither a module nor a name is not taken to look for a SubDAG's factory."""
    symbols, traces = project.symbols, (trace for file in project.files.values() for trace in file.traces)
    is_hidden = symbols.reflectors(factory, from_anywhere=False) or any(
        factory in each.skipped for each in traces
    )
    return not is_hidden and all(map(project.is_fully_traced, symbols.referrers(factory)))


def _against_the_operator(project: Project, plan: Plan) -> Iterator[str]:
    task, fact = plan.operator, plan.operator.fact
    if fact.subclass or fact.mapped or fact.arguments.open:
        yield "not all of its arguments can be seen"
    for name in fact.arguments.entries.keys() - {*_OF_THE_OPERATOR, *LIMITS_OF_THE_OPERATOR}:
        yield f"a group has no {name}"
    own = task.value("default_args") if task.given("default_args") else Keyed({}, False)
    if not (
        isinstance(own, Keyed)
        and own.entries.keys() <= {*plan.subdag.default_args.entries, *plan.parent.default_args.entries}
    ):
        yield "its default_args are not those of either DAG"
    scope = Symbol(fact.site.path, fact.placement.scope)
    is_followed = project.is_fully_traced(scope) and not project.symbols.is_tested(scope)
    if fact.handled or fact.escaped or not (fact.placement.wiring_only or is_followed):
        yield "other code uses it as a task"
    short_id = fact.task_id.removeprefix(task.prefix)
    if "." in short_id or not plan.subdag.fact.dag_id.endswith(f".{short_id}"):
        yield "its DAG's id does not show the id for the group"
    is_whole = fact.placement.variable or fact.placement.statement == fact.site.span
    is_alone = is_whole and plan.nesting.indent.isspace()
    handed = task.fact.arguments.entries["subdag"].written
    can_enter = plan.enters and is_alone and handed and handed.value and handed.value.kind == "call"
    if task.given("dag") and not (plan.nesting.is_in_parent or can_enter):
        yield "it is not made in its parent's `with` block, and cannot be put in one"


def _against_joining(project: Project, plan: Plan) -> Iterator[str]:
    """Its tasks get the parent's run, default_args and templating."""
    parent, dag, nested = plan.parent, plan.subdag, project.shared(operators_of_subdags)
    if parent in nested or any(task.fact.nesting for task in dag.tasks):
        yield "SubDAGs lie one within the other here"
    listing = (
        TASK_LISTS | NEIGHBOURS | {"roots", "leaves", "add_task", "add_tasks", "get_task", "set_dependency"}
    )
    is_listed = {parent, dag} & project.inspectors(TASK_LISTS | NEIGHBOURS).keys()
    if parent.fact.escaped or is_listed or not listing.isdisjoint(parent.read_attributes):
        yield "other code goes through the DAG's tasks"
    if dag in project.inspectors(frozenset({"conf"})):
        yield "its tasks read a conf, and would get the parent's"
    if plan.operator.defaults.open:
        yield "the parent's default_args, which would reach its tasks, cannot be resolved"
    for name in (
        *(each for each in plan.inherited if each not in _POLICIES),
        *filter(parent.given, _RENDERING),
    ):
        yield f"the parent's {name} would now apply to its tasks"
    if any(
        isinstance(each.value, str)
        for name, each in dag.default_args.entries.items()
        if name.endswith("_date")
    ):
        yield "a group takes no date as a string in default_args"
    others = {task.fact.task_id for each in (parent, *_neighbours(nested, plan)) for task in each.tasks}
    if plan.keeps_ids and not others.isdisjoint(task.fact.task_id for task in dag.tasks):
        yield "its code names its tasks, and their ids are not unique in the parent"
    for task in project.tasks:
        awaited = task.value("external_dag_id") if task.given("external_dag_id") else None
        if awaited == dag.fact.dag_id or (awaited == parent.fact.dag_id and _may_await(task, plan.operator)):
            yield f"{task.name} waits for it by its id"
    for typed in project.uses.named("xcom_pull"):
        is_across = typed.use.call and typed.use.call.get("dag_id", 1)
        if is_across and not {parent, dag}.isdisjoint(project.users_of(typed).possible_dags):
            yield "an xcom_pull names a DAG, which may be this one"


def _may_await(sensor: TaskNode, task: TaskNode) -> bool:
    several = sensor.value("external_task_ids")
    ids = (sensor.value("external_task_id"), *(several.items if isinstance(several, Listed) else [several]))
    return any(each == task.fact.task_id or not isinstance(each, str | None) for each in ids)


def _neighbours(nested: dict[DagNode, TaskNode], plan: Plan) -> Iterator[DagNode]:
    return (dag for dag, task in nested.items() if task.dag is plan.parent and dag is not plan.subdag)


def _against_the_edges(project: Project, plan: Plan) -> Iterator[str]:
    """A SubDAG started and ended as one task."""
    operator, tasks = plan.operator, plan.subdag.tasks
    roots, leaves = (
        [each for each in tasks if not each.upstream],
        [each for each in tasks if not each.downstream],
    )
    for task in roots if operator.upstream else ():
        if task.trigger_rule != "all_success":
            yield f"the trigger rule of {task.name} would now apply to the tasks before the group"
    for task in operator.downstream if len(leaves) > 1 else ():
        if task.trigger_rule not in _FOR_ALL_UPSTREAM:
            yield f"the trigger rule of {task.name} would now see each of the last tasks"
    skipping = project.shared(self_skipping)
    is_joined = all(each.trigger_rule in ("none_failed", "all_done") for each in leaves)
    for task in tasks if operator.downstream else ():
        may_skip = task.is_branch or task in skipping
        if task.is_short_circuit or (may_skip and (task in leaves or not is_joined)):
            yield f"a skip by {task.name} would now reach the tasks after the group"
        if task.fact.role == "teardown":
            yield f"the tasks after the group would not wait for the teardown {task.name}"
    for task in tasks if operator.upstream else ():
        if task.trigger_rule not in ("all_success", "all_done", "none_failed_min_one_success", "one_success"):
            yield f"{task.name} could now run after a task before the group has failed or been skipped"

"""Turn a SubDAG, which Airflow 3 does not have, into a task group.

The `DAG(...)` that makes it becomes a `TaskGroup(...)` with the same `default_args`, and takes the place of
the SubDagOperator. Its tasks join the parent's run, with the operator's id and a dot before their own. Where
a branch or an `xcom_pull` may name them, they keep their ids. Each rewrite states what else differs.

A SubDAG stays, and is reported, where a group would run other tasks or give them other values: where it has
a conf, params, callbacks or macros of its own, where a skip or a trigger rule would now cross its edge, or
where other code uses the DAG or the operator.
"""

from collections.abc import Iterator

from codemods.airflow.objects import DAG, DAG_POSITIONS, GROUP
from codemods.core.edits import (
    AddItem,
    AddLines,
    Edit,
    NameItem,
    Quote,
    Replace,
    Use,
    Wrap,
    literal,
)
from codemods.core.findings import Finding, finding
from codemods.core.grouping import grouped
from codemods.core.spans import Site
from codemods.facts.pipeline import Written
from codemods.model.project import Project
from codemods.rules.shared import causes
from codemods.rules.shared.keywords import dropping
from codemods.rules.shared.subdags import OPERATOR, operators_of_subdags, subdags
from codemods.rules.subdag.effects import effects
from codemods.rules.subdag.plan import Declined, Plan, make_plan

BEFORE = """
def regions(parent, child):
    with DAG(f"{parent}.{child}", default_args={"retries": 2}, schedule=None) as inner:
        BashOperator(task_id="north", bash_command="post north")
    return inner

with DAG("ledger", schedule=None):
    post = SubDagOperator(task_id="post", subdag=regions("ledger", "post"))
"""
AFTER = """
def regions(parent, child):
    with TaskGroup(child, default_args={"retries": 2}) as inner:
        BashOperator(task_id="north", bash_command="post north")
    return inner

with DAG("ledger", schedule=None):
    post = regions("ledger", "post")
"""
HANDLES = (OPERATOR,)

_WAY_OUT = (
    "Make the SubDAG's tasks inside `with TaskGroup(...)` in the parent DAG, which gives them new ids. If it "
    "needs runs of its own, make it a DAG and start it with TriggerDagRunOperator(wait_for_completion=True)."
)
_USED = "SubDagOperator is gone, so this file does not import. No task is one any more: drop the code for it."
_UNSEEN = "the DAG that it runs cannot be followed"
_SHARED = "the same code also makes a DAG that has to stay one"


def find(project: Project) -> Iterator[Finding]:
    plans, reasons = _plans(project)
    edits = _edits_by_call(project, plans)
    for file, reference, dotted in project.references(OPERATOR):
        site = Site(file.path, reference.span)
        call = Site(file.path, reference.call.span) if reference.call and dotted == OPERATOR else None
        if call and call in plans:
            names = tuple(sorted({plan.parent.name for plan in plans[call]}))
            differs = " ".join(effects(plans[call][0]))
            yield finding(
                site, "breaks", "This SubDAG can be a task group.", *edits[call], differs=differs, dags=names
            )
        else:
            stays = f"SubDagOperator is gone. It stays, because {reasons.get(call, _UNSEEN)}. {_WAY_OUT}"
            message = stays if call or reference.role == "base" else _USED
            yield causes.part_of(project, (file.path, message), finding(site, "breaks", message))


def _plans(project: Project) -> tuple[dict[Site, list[Plan]], dict[Site | None, str]]:
    """For each call of the operator: a plan for every task that it makes, or why it stays."""
    run_by = {task: dag for dag, task in project.shared(operators_of_subdags).items()}
    plans: dict[Site, list[Plan]] = {}
    reasons: dict[Site | None, str] = {}
    operators = (task for task in project.tasks if task.fact.operator == OPERATOR)
    for call, tasks in grouped(operators, lambda task: task.fact.site).items():
        try:
            if all(task in run_by for task in tasks):
                plans[call] = [make_plan(project, task, run_by[task]) for task in tasks]
        except Declined as reason:
            reasons[call] = str(reason)
    without_caller = project.shared(subdags).difference(run_by.values())
    by_site = grouped((dag for dag in project.dags if dag not in without_caller), lambda dag: dag.fact.site)
    while True:
        planned = {plan.subdag: plan for each in plans.values() for plan in each}
        unfit = [
            call
            for call, own in plans.items()
            if not all(
                dag in planned and planned[dag].is_like(plan)
                for plan in own
                for dag in by_site[plan.subdag.fact.site]
            )
        ]
        if not unfit:
            return plans, reasons
        for call in unfit:
            del plans[call]
            reasons[call] = _SHARED


def _edits_by_call(project: Project, plans: dict[Site, list[Plan]]) -> dict[Site, list[Edit]]:
    """The operators that share a factory change together, so each has the edits of them all."""
    every = [plan for own in plans.values() for plan in own]
    by_factory = {
        site: [edit for plan in sharing for edit in (*_as_group(project, plan, sharing), *_in_place(plan))]
        for site, sharing in grouped(every, lambda plan: plan.subdag.fact.site).items()
    }
    return {
        call: list(dict.fromkeys(edit for plan in own for edit in by_factory[plan.subdag.fact.site]))
        for call, own in plans.items()
    }


def _as_group(project: Project, plan: Plan, sharing: list[Plan]) -> Iterator[Edit]:
    dag, path = plan.subdag, plan.subdag.fact.site.path
    yield from _class_names(project, dag.fact.site)
    for name, given in dag.fact.arguments.entries.items():
        written = given.written
        assert written and written.value
        if name == DAG_POSITIONS[0]:
            yield from _group_id(written, {each.nesting.short_id for each in sharing})
        elif name != "default_args" or given.is_literal_none:
            yield dropping(written)
    if plan.keeps_ids:
        yield AddItem(path, dag.fact.site.span, "prefix_group_id", ("False",))
    for task in dag.tasks:
        if (joins := task.given("dag")) and (at := joins.written):
            is_deeper = task.fact.group is not None
            yield dropping(at) if is_deeper else NameItem(path, at.holder, at.index, "task_group")


def _class_names(project: Project, call: Site) -> Iterator[Edit]:
    """That of the call, and that which its function is said to return."""
    function = project.symbols.definition(project.symbols.around(call))
    signature = function.signature if function else None
    for file, use, dotted in project.references(DAG):
        is_result = use.role == "annotation" and signature and signature.end <= use.span.start
        is_returned = is_result and signature and use.span.line == signature.end_line
        if (file.path, dotted) == (call.path, DAG) and (
            is_returned or (use.call and use.call.span == call.span)
        ):
            yield Replace(call.path, use.span, (Use(GROUP),))


def _group_id(written: Written, variables: set[str]) -> Iterator[Edit]:
    """A SubDAG's id was its parent's, a dot and the operator's."""
    path, value = written.path, written.value
    assert value
    if written.keyword:
        yield NameItem(path, written.holder, written.index, "group_id")
    if value.kind == "constant":
        yield Replace(path, value.span, (literal(str(value.constant).rpartition(".")[2]),))
    elif len(variables) == 1 and all(variables):
        yield Replace(path, value.span, (min(variables),))
    else:
        opening, closing = ("(", ")") if value.kind in ("choice", "loose") else ("", "")
        yield Wrap(path, value.span, (opening,), (f"{closing}.rpartition(", literal("."), ")[2]"))


def _in_place(plan: Plan) -> Iterator[Edit]:
    """The group takes the operator's place."""
    fact, given = plan.operator.fact, plan.operator.given("subdag")
    path, statement = fact.site.path, fact.placement.statement
    assert given and given.written
    if plan.nesting.comments:
        yield AddLines(path, statement, tuple((each,) for each in plan.nesting.comments))
    group = Quote(given.written.site.span)
    if plan.enters:  # A group's tasks find their DAG only in its block.
        target = f"{fact.placement.variable} = " * bool(fact.placement.variable)
        yield Replace(path, statement, (f"with {plan.enters}:\n{plan.nesting.indent}{target}", group))
    else:
        yield Replace(path, fact.site.span, (group,))

"""Deciding which cleanups can be teardowns, and with which setups."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from codemods.airflow.objects import NEIGHBOURS, TASK_LISTS
from codemods.core.spans import Site
from codemods.facts.pipeline import Spot, options_of
from codemods.model.graph import TaskNode
from codemods.model.project import Project
from codemods.rules.shared.subdags import operators_of_subdags
from codemods.rules.teardown import cleanups
from codemods.rules.teardown.cleanups import Verdict
from codemods.rules.teardown.resources import Evidence, Pairing

BY_HAND = "Call .as_teardown(setups=...) by hand if it should be one."
_COMMENT = "`# airflow-codemods: setup=<its creator's task id, or none>`"


class Cleanup(NamedTuple):
    creators: list[TaskNode]
    objection: str | None  # why it must stay as it is, whatever becomes of other tasks


class Plan(NamedTuple):
    cleanup: TaskNode
    setups: list[TaskNode]
    unpaired: str  # why there are no setups
    work: list[TaskNode]  # whose only way to a leaf would be the teardown


def find_cleanups(project: Project) -> dict[TaskNode, Cleanup]:
    pairing = Pairing(project)
    found: dict[TaskNode, Cleanup] = {}
    # One objection holds for every task that the same calls make, and a loop may make hundreds.
    objected: dict[tuple[Site, ...], Cleanup] = {}
    for task in project.tasks:
        is_candidate = "all_done" in options_of(task.trigger_rule) and task.fact.role != "teardown"
        if not is_candidate or project.files[task.file].is_test:
            continue
        operator = project.shared(operators_of_subdags).get(task.dag) if task.dag else None
        if operator and (operator.downstream or task.given("dag")):
            continue  # It is judged once its SubDAG is a group.
        if cleanup := objected.get(task.route) or _examine(pairing, task):
            found[task] = cleanup
            if cleanup.objection:
                objected[task.route] = Cleanup([], cleanup.objection)
    claimed = {creator for cleanup in found.values() for creator in cleanup.creators}
    for task, cleanup in found.items():
        # One cleanup may free several things.
        if cleanup.creators and not cleanup.objection and pairing.named_creators(task) is None:
            for other, evidence in _upstream_evidence(pairing, task).items():
                is_freed = evidence.takes_its_result or evidence.removes_what_it_made
                is_another = other not in claimed and other.ancestors.isdisjoint(cleanup.creators)
                if is_freed and is_another and _precedes_work(other, task):
                    cleanup.creators.append(other)
    return found


def _precedes_work(creator: TaskNode, cleanup: TaskNode) -> bool:
    """With no task between it and the cleanup, it is the work itself, whatever it is called."""
    return any(creator in each.ancestors for each in cleanup.upstream)


def _upstream_evidence(pairing: Pairing, task: TaskNode) -> dict[TaskNode, Evidence]:
    return pairing.evidence(task, task.walk(downwards=False, certain=True))


def _examine(pairing: Pairing, task: TaskNode) -> Cleanup | None:
    """None for a task that is no cleanup."""
    if (names := pairing.named_creators(task)) is not None:
        return _as_named(task, names)
    verdict = cleanups.frees_something(task)
    if verdict is Verdict.NO and not pairing.only_removes(task):
        return None
    earlier = _upstream_evidence(pairing, task)
    if verdict is Verdict.NO and not any(evidence.removes_what_it_made for evidence in earlier.values()):
        return None
    creators = pairing.creators(task, earlier)
    if later := _later_creator(pairing, task, {creator: earlier[creator] for creator in creators}):
        reason = (
            f"it runs before {later.name}, so it clears leftovers and frees nothing of this run. Keep it."
        )
    elif verdict is Verdict.IF_PAIRED and not any(earlier[creator].is_telling for creator in creators):
        reason = f"nothing shows that it frees a resource. If it does, write {_COMMENT} above it."
    elif user := next((each for each in task.walk(downwards=True) if pairing.pulls_from(each, task)), None):
        reason = f"{user.name} uses its result, so it is part of the work. Keep it."
    else:
        setups = [creator for creator in creators if _precedes_work(creator, task)]
        return Cleanup(setups, _objection(task) or _followed_group(task))
    return Cleanup([], reason)


def _as_named(task: TaskNode, names: list[str]) -> Cleanup:
    ancestors = list(task.walk(downwards=False, certain=True))
    creators = []
    for name in names if names != ["none"] else ():
        # Nearest first, since a loop or a factory may give several tasks the same short name.
        matches = (each for each in ancestors if name in _spellings(each))
        if not (creator := next(matches, None)):
            unknown = f"its comment names {name}, which is no task upstream of it. Correct the comment."
            return Cleanup([], _objection(task) or unknown)
        creators.append(creator)
    return Cleanup(creators, _objection(task))


def _spellings(task: TaskNode) -> tuple[str, ...]:
    return task.fact.task_id, task.fact.task_id.rpartition(".")[2], task.fact.placement.variable


def _later_creator(pairing: Pairing, task: TaskNode, creators: dict[TaskNode, Evidence]) -> TaskNode | None:
    """A task downstream that fits better as its creator than any upstream."""
    descendants = list(task.walk(downwards=True))
    best = max((evidence.score for evidence in creators.values()), default=0)
    for other, evidence in pairing.evidence(task, descendants).items():
        if evidence.score > best:
            return other
    if creators or not descendants:
        return None
    is_first = not (task.upstream or task.fact.escaped)
    return next(filter(cleanups.surely_creates, descendants), descendants[0] if is_first else None)


def spots_of(task: TaskNode) -> list[Spot]:
    """A group skips its teardowns as it is wired, so its last task can only become one after that."""
    return [spot for spot in task.fact.spots if spot.during or not spot.precedes_group_wiring]


def _objection(task: TaskNode) -> str | None:
    given, dag = task.given("trigger_rule"), task.dag
    if not given:
        return f"all_done comes from default_args, as a policy for every task. {BY_HAND}"
    if task.fact.assigned.count("trigger_rule") > bool(task.fact.rule_statement):
        return f"its trigger rule is assigned after it is made, which would undo a teardown. {BY_HAND}"
    if given.value != "all_done" or not (given.certain and spots_of(task)):
        return f"it is all_done only under some condition. {BY_HAND}"
    if not dag:
        return f"no DAG is seen to build it, so its wiring is unknown. {BY_HAND}"
    if task.fact.escaped:
        return f"it is handed to or wired with code that cannot be followed. {BY_HAND}"
    if dag.fact.escaped or not task.trace.complete:
        return f"its DAG is built partly by code that cannot be followed. {BY_HAND}"
    if not {"roots", "leaves"}.isdisjoint(dag.read_attributes):
        return f"the code looks at leaves or roots, which a teardown changes. {BY_HAND}"
    if not {"is_teardown", "trigger_rule"}.isdisjoint(task.fact.read_attributes):
        return f"the code looks at its role or trigger rule, which would change. {BY_HAND}"
    if not task.upstream:
        return "no task is upstream of it, so there is no work to clean up after. Keep it."
    return _upstream_objection(task)


def ends_followed_group(task: TaskNode) -> bool:
    """A group is wired by its last tasks, and skips over those that are teardowns at that moment."""
    for group in task.groups_around(task.fact.group):
        inside = (each for each in task.downstream if group in each.groups_around(each.fact.group))
        goes_on = any(each.surely_follows(task) and each.fact.role != "teardown" for each in inside)
        if group.followed and not goes_on:
            return True
    return False


def _followed_group(task: TaskNode) -> str | None:
    if not ends_followed_group(task):
        return None
    return (
        "it ends a task group that other tasks follow, and those would then follow the work and not wait "
        f"for the cleanup. Write {_COMMENT} above it to have it marked after the group is wired, which "
        "keeps the edges."
    )


def is_inspected(project: Project, task: TaskNode, side: str) -> bool:
    """Whether code would notice a further task on one side of this one, "upstream" or "downstream"."""
    names = frozenset(name for name in NEIGHBOURS if name.startswith((side, "get_")))
    return task.dag in project.inspectors(names) or not names.isdisjoint(task.fact.read_attributes)


def would_notice_a_leaf(project: Project, plan: Plan) -> bool:
    dag = plan.cleanup.dag
    assert dag
    read = set(dag.read_attributes)
    read.update(
        name for task in dag.tasks for name in task.fact.read_attributes if name.startswith("get_flat")
    )
    is_listed = dag in project.inspectors(TASK_LISTS) or bool(read & (TASK_LISTS | NEIGHBOURS))
    return is_listed or any(is_inspected(project, work, "downstream") for work in plan.work)


def make_plans(
    project: Project, creators: Mapping[TaskNode, list[TaskNode]], unpaired: Mapping[TaskNode, str]
) -> list[Plan]:
    """A plan for each cleanup in `creators`. `unpaired` says why some of them must have no setups."""
    reasons = {
        task: unpaired.get(task) or next(_against_pairing(project, task, creators), "") for task in creators
    }
    while clash := next(_clashes(creators, reasons), None):
        reasons[clash[0]] = clash[1]
    paired = {task: [] if reasons[task] else found for task, found in creators.items()}
    setups = {setup for found in paired.values() for setup in found}
    return [
        Plan(task, paired[task], reasons[task], _hidden_work(task, creators, setups)) for task in creators
    ]


def _stays_work(task: TaskNode, teardowns: Collection[TaskNode]) -> bool:
    return task not in teardowns and task.fact.role != "teardown"


def _against_pairing(
    project: Project, task: TaskNode, creators: Mapping[TaskNode, list[TaskNode]]
) -> Iterator[str]:
    if not creators[task]:
        yield "no task upstream is clearly its creator"
    for setup in creators[task]:
        is_edge_seen = is_inspected(project, setup, "downstream") or is_inspected(project, task, "upstream")
        if (is_edge_seen and not task.surely_follows(setup)) or "is_setup" in setup.fact.read_attributes:
            yield f"other code looks at the graph, and would meet the pair with {setup.name}"
        if not setup.exists_with(task):
            yield f"{setup.name} is made only under some condition"
        if setup in creators or setup.is_branch or setup.is_short_circuit or setup.fact.role == "teardown":
            yield f"{setup.name} cannot be a setup"
        yield from _overruled(setup, task, creators)
        if _are_both_group_roots(setup, task):
            yield "an edge from its creator would change how their task group is wired"


def _overruled(setup: TaskNode, task: TaskNode, teardowns: Collection[TaskNode]) -> Iterator[str]:
    """A setup makes all that lies between it and a teardown wait for its success."""
    ends = [task, *(each for each in setup.downstream if not _stays_work(each, teardowns))]
    between = [each for each in setup.walk(downwards=True) if any(each in end.ancestors for end in ends)]
    for other in (*setup.downstream, *between):
        if not _stays_work(other, teardowns):
            continue
        if not isinstance(other.trigger_rule, str) or other.fact.escaped:
            yield f"the trigger rule of {other.name} cannot be resolved, and a setup might overrule it"
        elif other.trigger_rule != "all_success":
            yield f"a setup would overrule the trigger rule of {other.name}"
        elif any(each in teardowns and setup in each.ancestors for each in other.upstream):
            yield f"{other.name} follows another cleanup, and would no longer run after a failed setup"


def _are_both_group_roots(setup: TaskNode, task: TaskNode) -> bool:
    starts_group = all(each.fact.group != task.fact.group for each in task.upstream)
    in_one_group = task.fact.group is not None and task.fact.group == setup.fact.group
    return in_one_group and starts_group and not set(task.upstream).isdisjoint(setup.upstream)


def _clashes(
    creators: Mapping[TaskNode, list[TaskNode]], reasons: Mapping[TaskNode, str]
) -> Iterator[tuple[TaskNode, str]]:
    """A setup also becomes the setup of every other teardown that directly follows it."""
    for task, setups in creators.items():
        for setup in () if reasons[task] else setups:
            for other in setup.downstream:
                own = creators.get(other)
                is_shared = own and all(setup in each.ancestors for each in own)
                if own is None or not reasons[other] or is_shared:
                    continue
                yield task, f"{other.name} would be paired with {setup.name} too"


def _hidden_work(task: TaskNode, teardowns: Collection[TaskNode], setups: set[TaskNode]) -> list[TaskNode]:
    def leads_elsewhere(work: TaskNode) -> bool:
        others = (each for each in work.downstream if _stays_work(each, teardowns))
        return any(each.surely_follows(work) and each.exists_with(work) for each in others)

    work = (each for each in task.upstream if _stays_work(each, teardowns) and not each.is_branch)
    return [each for each in work if not (each in setups or each.fact.role or leads_elsewhere(each))]


def _upstream_objection(task: TaskNode) -> str | None:
    for other in task.walk(downwards=False):
        skips_it = other in task.upstream or other.value("ignore_downstream_trigger_rules", True) is not False
        if other.is_short_circuit and skips_it:
            return (
                f"the short circuit {other.name} skips it today, and never skips a teardown. If it may "
                "always run, call .as_teardown() by hand."
            )
        if other.fact.role == "setup" and _is_in_scope(task, other):
            return f"it runs only if the setup {other.name} succeeds, and a teardown always would. {BY_HAND}"
        if other.fact.escaped:
            return f"{other.name}, upstream of it, is wired by code that cannot be followed. {BY_HAND}"
    return None


def _is_in_scope(task: TaskNode, setup: TaskNode) -> bool:
    teardowns = [each for each in setup.downstream if each.fact.role == "teardown"]
    return not teardowns or any(task in each.ancestors for each in teardowns)

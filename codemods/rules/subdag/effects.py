"""What differs once a SubDAG is a task group."""

from collections.abc import Iterator

from codemods.core.spelling import first_of
from codemods.rules.subdag.plan import LIMITS_OF_THE_DAG, LIMITS_OF_THE_OPERATOR, Plan

_NAMED_AT_MOST = 8


def effects(plan: Plan) -> Iterator[str]:
    operator, tasks = plan.operator, plan.subdag.tasks
    ids = first_of([f"{operator.name}." * (not plan.keeps_ids) + task.name for task in tasks], _NAMED_AT_MOST)
    yield f"{operator.name} is a task group, and the DAG {plan.subdag.name} is gone."
    yield f"Its tasks {'keep their ids' if plan.keeps_ids else 'are now'}: {ids}."
    yield f"They start a new history in {plan.parent.name}, and see its dag_id, run_id and params."
    if plan.inherited:
        yield f"Each now takes the parent's {', '.join(plan.inherited)}."
    limits = [*filter(plan.subdag.given, LIMITS_OF_THE_DAG), *filter(operator.value, LIMITS_OF_THE_OPERATOR)]
    if limits:
        yield f"The group as a whole has no {', '.join(limits)}."
    if operator.upstream and (always := [task.name for task in tasks if task.trigger_rule == "all_done"]):
        yield f"{', '.join(always)} now also runs when a task before the group has failed or been skipped."
    if operator.downstream:
        yield "If one of its last tasks is skipped, so are those after the group."

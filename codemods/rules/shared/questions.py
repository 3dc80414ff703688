"""What only the user can say about the old site. Each is asked once for a project."""

from msgspec.structs import replace

from codemods.core.findings import Finding, finding
from codemods.core.grouping import grouped
from codemods.core.spelling import first_of
from codemods.model.graph import DagNode
from codemods.model.reminders import QUESTION
from codemods.rules.shared.era import statement_of

CATCHUP = "catchup-by-default"
_NAMED_AT_MOST = 12
_MESSAGES = {
    CATCHUP: (
        "The repository does not settle whether the old site had catchup on, and it decides whether missed "
        "runs are made for {dags}. `airflow config get-value scheduler catchup_by_default` tells you there. "
        "Then run fix with --catchup-by-default or --no-catchup-by-default."
    ),
    QUESTION: (
        "The project has signs of both Airflow 2 and Airflow 3, which read the schedule of {dags} "
        "differently. Run fix with --assume-airflow2 to keep Airflow 2's dates, or with --no-assume-airflow2 "
        "if the code already runs on 3. The key assume-airflow2 in pyproject.toml records the answer."
    ),
}
IN_DEFAULT_ARGS = "A catchup in default_args never had any effect."


def asking(question: str, dag: DagNode) -> Finding:
    """One DAG's part in a question, which an ignore comment can take out of it."""
    remark = IN_DEFAULT_ARGS * (question == CATCHUP and "catchup" in dag.default_args.entries)
    made = finding(dag.fact.inlets[-1], "changes", remark, dags=(dag.name,), evidence=statement_of(dag))
    return replace(made, question=question)


def merged(findings: list[Finding]) -> list[Finding]:
    """The findings, with one in place of all the parts of each question."""
    groups = grouped(findings, lambda each: each.question)
    found = groups.pop("", [])
    for question, parts in groups.items():
        names = sorted({name for each in parts for name in each.dags})
        message = _MESSAGES[question].format(dags=first_of(names, _NAMED_AT_MOST))
        first = min(parts, key=lambda each: (each.path, each.line, each.column))
        remark = max(each.message for each in parts)
        found.append(replace(first, message=f"{message} {remark}".rstrip(), dags=tuple(names)))
    return found

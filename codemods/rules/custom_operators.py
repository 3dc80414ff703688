"""Report what your own operators, sensors and hooks can no longer count on.

`post_execute` is called without the result. `self.skip` takes the task instance in place of the run and
its date. `self.log` is no logger of the standard library, and `self.dag` has lost its database methods.
"""

from collections.abc import Iterator

from codemods.airflow.attributes import GONE_FROM_DAG
from codemods.core.findings import Finding, finding
from codemods.core.spans import Site, Symbol
from codemods.facts.runtime import Member
from codemods.model.project import Project
from codemods.rules.shared import attributes

BEFORE = """
class Gate(BaseOperator, SkipMixin):
    def execute(self, context):
        self.skip(context["dag_run"], context["logical_date"], self.downstream_list)
"""

_OPERATORS = ("Operator", "Sensor")
_NO_RESULT = "post_execute is no longer given the result. Keep it on self in execute, or pass post_execute=."


def find(project: Project) -> Iterator[Finding]:
    for path, file in project.files.items():
        if file.is_test:
            continue
        for member in file.members:
            bases = (*_OPERATORS, "Hook") if member.dotted.startswith("self.log.") else _OPERATORS
            message = _complaint(member)
            if message and project.symbols.is_in_class(Symbol(path, member.scope), bases):
                yield finding(Site(path, member.span), "breaks", message)
        for method in (each for key, each in file.definitions.items() if key.endswith(".post_execute")):
            result = next((each for each in method.parameters[2:] if each.kind == "positional"), None)
            is_needed = result and (result.uses or not result.default)
            if result and is_needed and project.symbols.is_in_class(Symbol(path, method.key), _OPERATORS):
                yield finding(Site(path, result.span), "changes" if result.default else "breaks", _NO_RESULT)


def _complaint(member: Member) -> str | None:
    match member.dotted.split("."):
        case ["self", "dag", name] if name in GONE_FROM_DAG:
            return attributes.gone("dag", name)
        case ["self", "skip"] if member.arguments > 2:
            return 'skip no longer takes the run and its date. Write self.skip(context["ti"], tasks).'
        case ["self", "log", name]:
            return f"self.log has no {name} on Airflow 3. Use a logger from the logging module."
        case ["self", "get_task_instances" | "priority_weight_total" as name, *_]:
            return attributes.gone("An operator", name)
    return None

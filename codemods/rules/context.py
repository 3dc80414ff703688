"""Replace the context keys, and the `dag_run`, `ti` and `dag` attributes, that Airflow 3 dropped.

They are found in signatures, subscripts and `.get` calls, in callbacks, operators and the helpers that
these pass the context to, and in Jinja strings and template files. A variable that merely shares a key's
name stays. `execution_date` becomes `logical_date`; `yesterday_ds`, `tomorrow_ds` and the `next_` keys
become expressions with the same value; `ti.dag_run` and `ti.get_dagrun()` become the context's `dag_run`;
a run's printed `run_type` or `state` gets `.value`. What has no exact replacement, such as `prev_ds` or
`dag_run.get_task_instances()`, is reported, and so are `task.params`, the variable
`AIRFLOW_CTX_EXECUTION_DATE`, and the fields that `ti` lacks in a DAG's callback.
"""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from codemods.airflow.context_keys import REMOVED_KEYS
from codemods.core.edits import Edit, Replace
from codemods.core.findings import Finding, Severity, finding
from codemods.core.spans import Site, Span, Symbol
from codemods.model.context import Reading
from codemods.model.project import Project
from codemods.model.types import Typed
from codemods.model.usage import Users
from codemods.rules.shared.lost_members import lost_members
from codemods.rules.shared.removed_keys import (
    ADVICE,
    current_reader,
    parameter_edits,
    reader,
    replacement,
    unparsed_templates,
)

BEFORE = """
def report(**context):
    print(context["execution_date"])

BashOperator(task_id="load", bash_command="load {{ yesterday_ds }}")
"""
AFTER = """
def report(**context):
    print(context["logical_date"])

BashOperator(task_id="load", bash_command="load {{ macros.ds_add(ds, -1) }}")
"""
DEPENDS_ON = ("schedule",)  # the values of the `next_` keys come from the intervals that it keeps

_RUN = re.compile(r"(\w*_)?(dag_?run|dr)")
_COMMON_WORDS = ("conf", "test_mode")
# Attributes that were strings, and one way in which each now prints.
_ENUMS = {
    ("dag_run", "run_type"): "DagRunType.MANUAL",
    ("dag_run", "state"): "DagRunState.RUNNING",
    ("ti", "state"): "TaskInstanceState.RUNNING",
}
_HANDLED_ELSEWHERE = "The project's own code also renders or changes this text, so change that with it."
_TESTED = "Tests that call this code must now give it the new key."


def find(project: Project) -> Iterator[Finding]:
    for reading in project.context.readings:
        if reading.key in REMOVED_KEYS and (reading.key_step or reading.template):
            yield from _key(project, reading)
        elif reading.rest and (owner := _owner(reading.key)):
            yield from _attribute(project, reading, owner)
    # A variable that holds the run gives one reading for each of its uses.
    detours = {(each.path, each.detour[-1].span): each for each in project.context.readings if each.detour}
    yield from (_detour(project, each) for each in detours.values() if not project.files[each.path].is_test)
    yield from _parameters(project)
    for file, reference, dotted in project.references("airflow.models"):
        if "execution_date" in dotted.split(".") and not file.is_test:
            message = "The database models no longer have execution_date. A run's is now logical_date."
            yield finding(Site(file.path, reference.span), "breaks", message)
    for site in project.phrases("AIRFLOW_CTX_EXECUTION_DATE") if project.dags else ():
        message = "AIRFLOW_CTX_EXECUTION_DATE is no longer set. Read AIRFLOW_CTX_LOGICAL_DATE."
        yield finding(site, "changes", message)
    for site, _, words in unparsed_templates(project):
        for key in sorted(words.intersection(REMOVED_KEYS).difference(_COMMON_WORDS)):
            message = f"This template cannot be parsed, and seems to use {key}, which is gone."
            yield finding(site, "breaks", f"{message} {ADVICE[key]}")
    yield from project.shared(lost_members)["context"]
    yield from _tags(project)
    yield from _formatted_elsewhere(project)
    yield from _task_params(project)


def _owner(name: str) -> str | None:
    """Whether a context key or a variable's name stands for the task instance or the run."""
    return "ti" if name in ("ti", "task_instance") else "dag_run" if _RUN.fullmatch(name) else None


def _tags(project: Project) -> Iterator[Finding]:
    uses = (use for dag in project.dags for use in dag.fact.attribute_uses)
    for site in (use.site for use in uses if (use.name, use.kind) == ("tags", "as a list")):
        yield finding(site, "breaks", "dag.tags is now a set. Use add or update, or pass tags=.")


def _formatted_elsewhere(project: Project) -> Iterator[Finding]:
    """Text that a task is given, or that its code holds, and that the code fills in from the context."""
    seen = {
        each.site for each in project.context.readings if each.key_step and each.key_step.kind == "implied"
    }
    for typed in (each for each in project.types.uses if each.use.name == "format"):
        call = typed.use.call
        arguments = call.arguments if call and Site(typed.path, call.span) not in seen else ()
        unnamed = (each.value.span for each in arguments if each.keyword in ("", "**"))
        if not any(
            thing.form == "context" for span in unnamed for thing in project.types.at(typed.path, span)
        ):
            continue
        for holder in _may_hold_the_text(project, typed):
            for key, span in project.files[holder.path].strings.fields:
                if holder.span.holds(span) and key not in (each.keyword for each in arguments):
                    filler = project.where(typed.site, holder.path)
                    message = f"The context no longer has {key}, and {filler} fills this in from it."
                    yield finding(Site(holder.path, span), "breaks", f"{message} {ADVICE[key]}")


def _may_hold_the_text(project: Project, typed: Typed) -> Iterator[Site]:
    """The code around a call, the calls that make its tasks, and their files' variables."""
    calls = [site for task in project.users_of(typed).tasks for site in task.route]
    yield from calls
    if outermost := typed.use.scope.partition(".")[0]:
        yield Site(typed.path, project.files[typed.path].definitions[outermost].span)
    for path in dict.fromkeys([typed.path, *(each.path for each in calls)]):
        variables = (each for each in project.files[path].definitions.values() if each.kind == "variable")
        yield from (Site(path, each.span) for each in variables if not _is_formatted(project, path, each.key))


def _is_formatted(project: Project, path: str, variable: str) -> bool:
    return any(f"{variable}.format" in each.calls for each in project.files[path].definitions.values())


def _task_params(project: Project) -> Iterator[Finding]:
    message = (
        "task.params no longer holds the run's conf, and its items() are Param objects. "
        "Read the context's params."
    )
    for reading, index in project.context.reading_attributes({"params"}):
        users, owner = project.context.users(reading), reading.rest[index - 1].name if index else reading.key
        if owner == "task" and _is_proven(reading, users) and not project.files[reading.path].is_test:
            yield finding(
                Site(reading.path, reading.rest[index].span), "changes", message, dags=users.dag_names
            )


def _is_proven(reading: Reading, users: Users) -> bool:
    """Text that no task is seen to render may be for another Jinja, with variables of its own."""
    needs_a_user = reading.template is not None or reading.key in _COMMON_WORDS
    is_operator = reading.access.owner.endswith((".execute", ".poke"))
    has_users = bool(users.tasks or users.dags) or users.is_described
    return reading.is_certain and (not needs_a_user or is_operator or has_users)


def _key(project: Project, reading: Reading) -> Iterator[Finding]:
    key, step, users = reading.key, reading.key_step, project.context.users(reading)
    if reading.access.ending == "write" and not reading.rest:
        return
    macros = (getattr(dag.value("user_defined_macros"), "entries", ()) for dag in users.dags)
    if reading.template and any(key in each for each in macros):
        # A call of it could only ever have meant the macro.
        if not (reading.rest and reading.rest[0].kind == "call"):
            message = (
                f"The context's {key} hid the DAG's macro of that name, which is now used instead. "
                "Check that the two agree, then rename the macro."
            )
            yield finding(reading.site, "changes", message, dags=users.dag_names)
        return
    is_silent = step is not None and step.kind == "get"
    severity: Severity = "changes" if is_silent else "breaks"
    if _is_proven(reading, users):
        message = f"The context key {key} is gone{', so this reads as missing' if is_silent else ''}."
        edits = _replacing(project, reading, key, reading.key_span, users)
        advice = ADVICE[key] + f" {_HANDLED_ELSEWHERE}" * bool(
            reading.template and not reading.access.editable
        )
        yield _finding(project, reading, reading.site, severity, message, advice, edits)
    elif key not in _COMMON_WORDS and not project.files[reading.path].is_test:
        doubt = "If a task renders this template" if reading.template else "If this is a task's context"
        yield finding(reading.site, severity, f"{doubt}: {key} is gone. {ADVICE[key]}", dags=users.dag_names)


def _finding(
    project: Project,
    reading: Reading,
    site: Site,
    severity: Severity,
    message: str,
    advice: str,
    edits: list[Edit],
) -> Finding:
    is_tested = not reading.template and project.symbols.is_run_by_tests(
        Symbol(reading.path, reading.access.owner)
    )
    differs = _TESTED if edits and is_tested else ""
    dags = project.context.users(reading).dag_names
    return finding(
        site, severity, message if edits else f"{message} {advice}", *edits, differs=differs, dags=dags
    )


def _replacing(project: Project, reading: Reading, key: str, span: Span, users: Users) -> list[Edit]:
    """Edits that put the value of the removed `key` in place of `span`."""
    step, access = reading.key_step, reading.access
    new = replacement(project, key, users, in_template=bool(reading.template))
    if not new or not access.editable or (step and step.kind == "implied"):
        return []
    read = reader(project, reading, new.keys) or current_reader(project, reading, new.keys)
    if not read or (not new.keys and project.is_isolated(reading.path, access.scope)):
        return []
    needs_brackets = access.tight or span != access.end
    code = (new.tight if needs_brackets else new.build)(read, access.quote)
    if step and step.name_span and step.span == span and code == read("logical_date") and len(code) > 1:
        return [Replace(reading.path, step.name_span, ("logical_date",))]
    is_in_string = reading.template is not None or bool(access.quote)
    return [Replace(reading.path, span, code, breakable=not is_in_string)]


def _parameters(project: Project) -> Iterator[Finding]:
    for path, function, parameter, role in project.context.named_keys():
        name, symbol = parameter.name, Symbol(path, function.key)
        if name in REMOVED_KEYS and (role.certainty == "yes" or name not in _COMMON_WORDS):
            edits = parameter_edits(project, path, function).get(name, [])
            message = (
                f"Airflow no longer passes {name}{', so it keeps its default' if parameter.default else ''}."
            )
            yield finding(
                Site(path, parameter.span),
                "changes" if parameter.default else "breaks",
                message if edits else f"{message} {ADVICE[name]}",
                *edits,
                differs=_TESTED if edits and project.symbols.is_tested(symbol) else "",
                dags=project.usage.of_code(symbol).dag_names,
            )


def _attribute(project: Project, reading: Reading, owner: str) -> Iterator[Finding]:
    step = reading.rest[0]
    if (step.kind != "attribute" and not reading.template) or project.files[reading.path].is_test:
        return
    site = Site(reading.path, step.span)
    if step.name == "execution_date":
        message = f"{owner} has no execution_date on Airflow 3."
        edits = _logical_date(project, reading, owner)
        yield _finding(project, reading, site, "breaks", message, "Use the context's logical_date.", edits)
    elif (owner, step.name) in _ENUMS:
        yield from _enum(project, reading, owner)


def _detour(project: Project, reading: Reading) -> Finding:
    access, users = reading.access, project.context.users(reading)
    if any(step.kind == "alias" for step in access.steps[access.steps.index(reading.detour[-1]) :]):
        # These describe the use of the variable, not its assignment.
        access = replace(access, quote="", hidden=(), editable=not reading.template)
        reading = reading._replace(access=access)
    site, keys = Site(reading.path, reading.detour[-1].span), ("dag_run",)
    read = reader(project, reading, keys) or current_reader(project, reading, keys)
    edits: list[Edit] = []
    if read and access.editable and _is_proven(reading, users):
        edits = [Replace(site.path, site.span, read("dag_run"))]
    message = f"ti has no {reading.detour[0].name} on Airflow 3."
    return _finding(project, reading, site, "breaks", message, "Take dag_run from the context.", edits)


def _logical_date(project: Project, reading: Reading, owner: str) -> list[Edit]:
    step, access, users = reading.rest[0], reading.access, project.context.users(reading)
    is_proven = _is_proven(reading, users)
    if owner == "ti":
        return _replacing(project, reading, "execution_date", step.span, users) if is_proven else []
    # The database model has the new name too. Some other object called dag_run may not.
    is_model = any(each.target.endswith(".DagRun") for each in project.files[reading.path].imports)
    is_a_run = is_proven or (not reading.template and (is_model or reading.key_step is not None))
    if is_a_run and access.editable and step.name_span and access.ending != "write":
        return [Replace(reading.path, step.name_span, ("logical_date",))]
    return []


def _enum(project: Project, reading: Reading, owner: str) -> Iterator[Finding]:
    step, access, users = reading.rest[0], reading.access, project.context.users(reading)
    if len(reading.rest) > 1 or not project.reaches("3.0") or not _is_proven(reading, users):
        return
    site, compared = Site(reading.path, step.span), access.compared_with
    if access.ending == "printed":
        member = _ENUMS[owner, step.name]
        message = f"{step.name} now prints as {member}, where it was {member.partition('.')[2].lower()}."
        is_safe = access.editable and owner == "dag_run"  # a task's state may be None
        edits: list[Edit] = [Replace(reading.path, step.span.end, (".value",))] if is_safe else []
        yield _finding(project, reading, site, "changes", message, "Add .value.", edits)
    elif "dataset_triggered" in compared:
        message = 'The run type "dataset_triggered" is now "asset_triggered". Compare with that.'
        yield finding(site, "changes", message, dags=users.dag_names)
    elif "manual" in compared and "operator_triggered" not in compared and project.reaches("3.3"):
        triggered = [task.value("trigger_dag_id") for task in project.triggers]
        if any(dag.fact.dag_id in triggered for dag in users.dags):
            message = 'A run from TriggerDagRunOperator is now "operator_triggered", not "manual".'
            yield finding(site, "changes", f"{message} Compare with both.", dags=users.dag_names)

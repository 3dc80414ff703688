"""Replace the context keys, and the `dag_run`, `ti` and `dag` attributes, that Airflow 3 dropped.

They are found in signatures, subscripts and `.get` calls, in callbacks, operators and the helpers that
these pass the context to, and in Jinja strings and template files. A variable that merely shares a key's
name stays. `execution_date` becomes `logical_date`; `yesterday_ds`, `tomorrow_ds` and the `next_` keys
become expressions with the same value; a printed `run_type` gets `.value`. What has no exact replacement,
such as `prev_ds` or `dag_run.get_task_instances()`, is reported.
"""

from collections.abc import Iterator

from codemods.facts.runtime import REMOVED_KEYS, Step
from codemods.facts.syntax import Site, Span
from codemods.findings import Finding, Severity, finding
from codemods.model.context import Reading
from codemods.model.graph import DagNode
from codemods.model.project import Project
from codemods.model.usage import Users
from codemods.rewrite.edits import Edit, Replace
from codemods.rules import _attributes
from codemods.rules._removed_keys import ADVICE, parameter_edits, reader, replacement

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

_COMMON_WORDS = ("conf", "test_mode")


def find(project: Project) -> Iterator[Finding]:
    for reading in project.context.readings:
        if reading.key in REMOVED_KEYS and (reading.key_step or reading.template):
            yield from _key(project, reading)
        elif reading.rest:
            yield from _attribute(project, reading)
    yield from _parameters(project)
    for path, file in project.files.items():
        for template in file.templates:
            for key in REMOVED_KEYS.intersection(template.unparsed).difference(_COMMON_WORDS):
                message = (
                    f"This template cannot be parsed, and seems to use {key}, which is gone. {ADVICE[key]}"
                )
                yield finding(Site(path, template.span), "breaks", message)
    for dag in project.dags:
        for name, site in dag.fact.read_attributes:
            if name in _attributes.GONE_FROM_DAG:
                yield finding(site, "breaks", _attributes.gone("dag", name))


def _defines_macro(dag: DagNode, key: str) -> bool:
    return key in getattr(dag.value("user_defined_macros"), "entries", ())


def _is_proven(reading: Reading, users: Users) -> bool:
    """Text that no task is seen to render may be for another Jinja, with variables of its own."""
    return reading.is_certain and (not reading.template or bool(users.tasks or users.dags))


def _key(project: Project, reading: Reading) -> Iterator[Finding]:
    key, step, users = reading.key, reading.key_step, project.context.users(reading)
    own = [_defines_macro(dag, key) for dag in users.dags] if reading.template else []
    if (own and all(own)) or (reading.access.ending == "write" and not reading.rest):
        return
    is_silent = step is not None and step.kind == "get"
    severity: Severity = "changes" if is_silent else "breaks"
    message = f"The context key {key} is gone{', so this reads as missing' if is_silent else ''}."
    if not _is_proven(reading, users) or any(own):
        if key not in _COMMON_WORDS and not project.files[reading.path].is_test:
            doubt = "If a task renders this template" if reading.template else "If this is a task's context"
            yield finding(
                reading.site, severity, f"{doubt}: {key} is gone. {ADVICE[key]}", dags=users.dag_names
            )
        return
    edits = _replacing(project, reading, key, reading.key_span, users)
    yield finding(
        reading.site, severity, message if edits else f"{message} {ADVICE[key]}", *edits, dags=users.dag_names
    )


def _replacing(project: Project, reading: Reading, key: str, span: Span, users: Users) -> list[Edit]:
    """Edits that put the value of the removed `key` in place of `span`."""
    step, access = reading.key_step, reading.access
    new = replacement(project, key, users, in_template=bool(reading.template))
    read = new and access.editable and reader(project, reading, new.keys)
    if not (new and read) or (not new.keys and project.is_isolated(reading.path, access.scope)):
        return []
    code = new.build(read, access.quote)
    if step and step.name_span and step.span == span and code == read("logical_date") and len(code) > 1:
        return [Replace(reading.path, step.name_span, ("logical_date",))]
    return [Replace(reading.path, span, code)]


def _parameters(project: Project) -> Iterator[Finding]:
    for path, function, parameter, role in project.context.named_keys():
        name = parameter.name
        if name in REMOVED_KEYS and (role.certainty == "yes" or name not in _COMMON_WORDS):
            edits = parameter_edits(project, path, function).get(name, [])
            severity: Severity = "changes" if parameter.default else "breaks"
            message = (
                f"Airflow no longer passes {name}{', so it keeps its default' if parameter.default else ''}."
            )
            dags = project.usage.of_code(f"{path}:{function.key}").dag_names
            yield finding(
                Site(path, parameter.span),
                severity,
                message if edits else f"{message} {ADVICE[name]}",
                *edits,
                dags=dags,
            )


def _attribute(project: Project, reading: Reading) -> Iterator[Finding]:
    step, path, access = reading.rest[0], reading.path, reading.access
    owner = _attributes.owner_of(reading.key)
    if owner is None or (step.kind != "attribute" and not reading.template):
        return
    if owner == "ti" and step.name == "dag_run" and reading.is_certain:
        yield finding(
            Site(path, step.span), "breaks", "ti has no dag_run on Airflow 3. Take it from the context."
        )
    elif (
        step.name == "execution_date"
        or _attributes.is_gone(project, owner, step.name)
        or step.name == "run_type"
    ):
        users = project.context.users(reading)
        site, dags, is_proven = Site(path, step.span), users.dag_names, _is_proven(reading, users)
        if step.name == "run_type":
            yield from _run_type(project, reading, step, users) if is_proven and owner == "dag_run" else ()
        elif step.name == "execution_date":
            edits: list[Edit] = []
            if owner == "dag_run" and access.editable and step.name_span and access.ending != "write":
                # The database model has the new name too, so this holds for any run.
                edits = (
                    [Replace(path, step.name_span, ("logical_date",))]
                    if is_proven or not reading.template
                    else []
                )
            elif is_proven and owner == "ti":
                edits = _replacing(project, reading, "execution_date", step.span, users)
            message = f"{owner} has no execution_date on Airflow 3."
            if edits or not project.files[path].is_test:
                yield finding(
                    site,
                    "breaks",
                    message if edits else f"{message} Use the context's logical_date.",
                    *edits,
                    dags=dags,
                )
        elif is_proven:
            yield finding(site, "breaks", _attributes.gone(owner, step.name), dags=dags)


def _run_type(project: Project, reading: Reading, step: Step, users: Users) -> Iterator[Finding]:
    access, site, dags = reading.access, Site(reading.path, step.span), users.dag_names
    if len(reading.rest) > 1 or not project.reaches("3.0"):
        return
    if access.ending == "printed":
        message = "run_type now prints as DagRunType.MANUAL, where it was manual."
        edits = [Replace(reading.path, step.span.end, (".value",))] if access.editable else []
        yield finding(site, "changes", message if edits else f"{message} Add .value.", *edits, dags=dags)
    elif "dataset_triggered" in access.compared_with:
        yield finding(
            site,
            "changes",
            'The run type "dataset_triggered" is now "asset_triggered". Compare with that.',
            dags=dags,
        )
    elif (
        "manual" in access.compared_with
        and "operator_triggered" not in access.compared_with
        and project.reaches("3.3")
    ):
        triggered = {
            task.value("trigger_dag_id")
            for task in project.triggers
            if isinstance(task.value("trigger_dag_id"), str)
        }
        if any(dag.fact.dag_id in triggered for dag in users.dags):
            message = 'A run from TriggerDagRunOperator is now "operator_triggered", not "manual". Compare with both.'
            yield finding(site, "changes", message, dags=dags)

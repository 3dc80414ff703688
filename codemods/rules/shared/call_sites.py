"""What must change where a moved name is used, and the uses that keep it from moving."""

from collections.abc import Iterator

from msgspec.structs import replace

from codemods.airflow.moves import canonical
from codemods.core.edits import Edit, NameItem, Replace
from codemods.core.findings import Finding, finding
from codemods.core.spans import Site, Symbol
from codemods.facts.file import FileFacts
from codemods.facts.syntax import Reference
from codemods.model.project import Project

_VARIABLE, _CONNECTION, _ASSET = "airflow.sdk.Variable", "airflow.sdk.Connection", "airflow.sdk.Asset"
_RENAMED_KEYWORDS = {
    f"{_VARIABLE}.get": {"default_var": "default"},
    "airflow.sdk.AssetOrTimeSchedule": {"datasets": "assets"},
    "airflow.sdk.Metadata": {"target": "asset"},
}
_GONE_STATES = tuple(
    f"airflow.utils.state.{name}"
    for name in ("State.SHUTDOWN", "State.terminating_states", "TaskInstanceState.SHUTDOWN")
)
_WITH_DATABASE_METHODS = ("airflow.sdk.DAG", "airflow.sdk.dag", "airflow.sdk.BaseOperator")
_ENUM_HELPERS = ("is_valid", "all_triggers", "all_weight_rules")

# Their callers in other files would have to change too.
CALLED_DIFFERENTLY = (_VARIABLE, _CONNECTION)
DIFFERENCES = {
    "airflow.providers.smtp.operators.smtp.EmailOperator": (
        "EmailOperator now sends through the connection smtp_default, not the [smtp] settings."
    ),
}


def _is_patched(project: Project) -> bool:
    """Whether a test uses the Variable of airflow.models, as it may to replace a method."""
    patches = (patch.dotted for file in project.files.values() for patch in file.patches)
    tested = (reference.dotted for file, reference, _ in project.references(_VARIABLE) if file.is_test)
    return any(canonical(each).startswith(_VARIABLE) and ".sdk." not in each for each in (*patches, *tested))


def obstacle(project: Project, file: FileFacts, reference: Reference) -> str | None:
    """Why the new class cannot stand in for the old one at this use."""
    name, call = canonical(reference.dotted), reference.call
    owner, _, member = name.rpartition(".")
    if reference.role == "annotation":
        return None
    if _CONNECTION in (name, owner):
        return "airflow.sdk.Connection is built and queried differently"
    if name == _VARIABLE:
        return "airflow.sdk.Variable is no database model"
    if name.startswith(f"{_VARIABLE}."):
        if name.removeprefix(f"{_VARIABLE}.") not in ("get", "set", "delete"):
            return f"airflow.sdk.Variable has no {name.removeprefix(_VARIABLE + '.')}"
        if not call or call.unpacks or call.get("session"):
            return f"airflow.sdk.Variable.{member} takes other arguments, and these cannot be seen"
        if not project.runs_only_in_tasks(Symbol(file.path, reference.scope)):
            return "this code may run outside a task, where airflow.sdk.Variable does not reach the database"
        if project.shared(_is_patched):
            return "a test puts something in the old class's place"
    if project.target == "3.0" and file.is_test and name.startswith(_WITH_DATABASE_METHODS):
        return "on 3.0 only the old class has the database methods that tests use"
    is_starred = call is not None and call.index("*") is not None
    if name == _ASSET and reference.dotted.endswith(".Dataset") and (is_starred or reference.role == "base"):
        return "Asset's second parameter is the URI: pass extra= by keyword, then change to Asset"
    if owner in ("airflow.sdk.TriggerRule", "airflow.sdk.WeightRule") and member in _ENUM_HELPERS:
        return f"{owner} has no {member}"
    return None


def edits(project: Project, path: str, reference: Reference) -> Iterator[Edit]:
    name, call = canonical(reference.dotted), reference.call
    if call and project.reaches("3.0"):
        for old, new in _RENAMED_KEYWORDS.get(name, {}).items():
            if (index := call.index(old)) is not None:
                yield NameItem(path, call.span, index, new)
        # Asset's second parameter is the URI, where Dataset's was `extra`.
        if name == _ASSET and call.positional == 2:
            yield NameItem(path, call.span, 1, "extra")


def renamed_members(project: Project, enum: str, names: dict[str, str]) -> Iterator[Finding]:
    for old, new in names.items():
        member = f"{enum}.{old}"
        for file, reference, dotted in project.references(member):
            end = reference.spans[member.count(".") - dotted.count(".") - 1].end
            span = replace(end, column=end.column - len(old))
            message = f"{enum.rpartition('.')[2]}.{old} is now {new}."
            yield finding(Site(file.path, span), "breaks", message, Replace(file.path, span, (new,)))


def gone_states(project: Project) -> Iterator[Finding]:
    for file, reference, name in project.references(*_GONE_STATES):
        yield finding(Site(file.path, reference.span), "breaks", f"{name} is gone. Remove this use of it.")


def left_behind(project: Project) -> Iterator[Finding]:
    """Calls that kept an old keyword when someone else moved their import."""
    for file, reference, name in project.references(*_RENAMED_KEYWORDS):
        if (call := reference.call) and reference.dotted.startswith("airflow.sdk."):
            for old, new in _RENAMED_KEYWORDS.get(name, {}).items():
                if (index := call.index(old)) is not None:
                    renaming = NameItem(file.path, call.span, index, new)
                    yield finding(Site(file.path, call.span), "breaks", f"{old} is now {new}.", renaming)

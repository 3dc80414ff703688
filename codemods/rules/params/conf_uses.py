"""Every use of a run's conf or params in the project, with its key and the DAGs that reach it."""

from collections.abc import Iterator
from dataclasses import dataclass

from codemods.core.spans import Site, Symbol
from codemods.facts.flows import DictUse
from codemods.model.calls import position_of
from codemods.model.project import Project
from codemods.model.things import CONF, NONE, UNKNOWN
from codemods.model.usage import Users
from codemods.model.uses import Position, TypedEntry

# The uses that depend on keys which the code does not name.
WHOLE = {
    "truth": "is tested for emptiness",
    "whole": "is used as a whole",
    "write": "is written to",
    "computed": "is read by a computed key",
}


@dataclass(eq=False)
class Read:
    position: Position
    use: DictUse
    users: Users
    kind: str  # the use's, but "computed" where the variable that names its key is no constant
    key: str
    is_own: bool  # the dict is surely that of the running task's run
    helper: Symbol | None = None  # that the dict is handed to, or that was handed it
    parameter: str = ""  # under which it was

    @property
    def site(self) -> Site:
        return self.position.site

    @property
    def path(self) -> str:
        return self.position.path


def conf_uses(project: Project) -> list[Read]:
    """In the order they are written, without those that only guard a read or log the conf."""
    entries = (each for each in project.uses.entries("conf") if _may_be_of_a_run(project, each))
    found = (each for each in _followed(project, entries, CONF) if not project.files[each.path].is_test)
    return sorted(found, key=lambda read: read.site)


def _may_be_of_a_run(project: Project, entry: TypedEntry) -> bool:
    """A parameter may be given the run, whatever it is called, if its callers are out of sight."""
    parameters = (each for each in entry.source if each.root == "parameter" and len(each.links) == 1)
    functions = (Symbol(entry.position.path, each.scope) for each in parameters)
    is_unseen = UNKNOWN in entry.dicts and not all(map(project.types.calls_of, functions))
    return is_unseen or any(each.kind == CONF for each in entry.dicts)


def params_uses(project: Project) -> list[Read]:
    """Any attribute of that name counts, since a task's and a DAG's own `params` gain a key too."""

    def is_likely(entry: TypedEntry) -> bool:
        is_attribute = any(each.links[-1:] == (".params",) for each in entry.source)
        return is_attribute or any(each.kind == "params" for each in entry.dicts)

    return list(_followed(project, filter(is_likely, project.uses.entries("params")), "params"))


def _followed(project: Project, entries: Iterator[TypedEntry], key: str) -> Iterator[Read]:
    """With the reads in each helper that is handed the dict and reads only its keys."""
    pending: list[tuple[TypedEntry, Symbol | None, str]] = [(each, None, "") for each in entries]
    seen = set()
    for entry, helper, parameter in pending:
        use, position = entry.use, entry.position
        if use.kind in ("guard", "logged"):
            continue
        users = project.context.users(position)
        is_own = all(each.key == key and not each.is_guess for each in entry.dicts - {NONE})
        if use.kind != "handed":
            name = project.context.constants.of_text(position.path, position.setting.scope, use.key)
            kind = use.kind if name or use.kind in WHOLE else "computed"
            yield Read(position, use, users, kind, name or "", is_own, helper, parameter)
        elif not helper and (taker := _taker(project, entry)) and (inner := project.uses.entries_of(*taker)):
            yield Read(position, use, users, "handed", "", is_own, taker[0])
            pending += ((each, *taker) for each in inner if taker not in seen)
            seen.add(taker)
        else:
            yield Read(position, use, users, "whole", "", is_own)


def _taker(project: Project, entry: TypedEntry) -> tuple[Symbol, str] | None:
    """The function and parameter that a dict is handed to."""
    callees = project.types.callees(entry.position.path, entry.use.callee)
    symbol = callees.pop() if len(callees) == 1 else None
    function = symbol and project.symbols.definition(symbol)
    if not (symbol and function) or symbol in project.context.tasks_by_function:
        return None
    names = (each.name for each in function.parameters)
    return next(
        ((symbol, each) for each in names if entry.use.argument in (each, position_of(function, each))), None
    )

"""How new code gets at the context's keys, and what old code it leaves without a use."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Literal

from codemods.core.edits import Code, Quote, Remove, Use, literal
from codemods.core.spans import Span, Symbol
from codemods.facts.flows import Setting, Variable
from codemods.model.context import Role, role_of
from codemods.model.project import Project
from codemods.model.usage import Users
from codemods.model.uses import Position

Read = Callable[[str], Code]  # the code that reads a key
Looseness = Literal["conditional", "comparison", "operand"]
_LOOSEST_FIRST = ("conditional", "comparison", "operand")


def bracketed(code: Code, looseness: Looseness, setting: Setting | None = None) -> Code:
    """With the brackets that it needs there, or as an operand."""
    takes = setting.takes if setting else "operand"
    return ("(", *code, ")") if _LOOSEST_FIRST.index(looseness) < _LOOSEST_FIRST.index(takes) else code


def reader(
    project: Project, position: Position, keys: Sequence[str], context: tuple[Code, Role] | None = None
) -> Read | None:
    """How to read these keys there. `context` is one that the old code names at that very place."""
    return at_hand(project, position, keys, context) or from_current(project, position, keys)


def at_hand(
    project: Project, position: Position, keys: Sequence[str], context: tuple[Code, Role] | None = None
) -> Read | None:
    """Through a template's variables, or a function's."""
    if any(project.context.is_set_by_code(position, key) for key in keys):
        return None
    if position.template:
        taken = {*position.template.assigned, *project.context.users(position).inherited}
        return (lambda key: (key,)) if taken.isdisjoint(keys) else None
    named: dict[str, tuple[Code, Role]] = {"": context} if context else {}
    for name, role in _in_reach(project, position):
        named.setdefault(role.key, ((name,), role))
    whole = named.get("")
    if not all(key in named or (whole and key not in whole[1].hidden) for key in keys):
        return None
    quote = position.setting.quote
    return lambda key: named[key][0] if key in named else (*named[""][0], "[", literal(key, quote), "]")


def _in_reach(project: Project, position: Position) -> Iterator[tuple[str, Role]]:
    """The variables that surely hold the context or a part of it, nearest first."""
    file, scope, hidden = project.files[position.path], position.setting.scope, set(position.setting.hidden)
    while scope:
        definition = file.definitions[scope]
        parameters = (each.name for each in definition.parameters if not each.rebound)
        roles = [(name, project.context.role(Symbol(file.path, scope), name)) for name in parameters]
        for each in file.flows.variables:
            if each.scope == scope and each.reach.holds(position.site.span):
                role = role_of(project.types.of(file.path, each.sources))
                # Any other may be cleared away by another rewrite.
                roles += [(each.name, role)] if role and role.key in ("", "params") else []
        yield from ((name, role) for name, role in roles if role and role.is_certain and name not in hidden)
        if project.is_isolated(file.path, scope):
            return
        hidden.update(definition.names if definition.kind != "class" else ())
        scope = definition.parent


def from_current(project: Project, position: Position, keys: Sequence[str]) -> Read | None:
    """By `get_current_context()`, which callbacks, macros and other interpreters lack."""
    users = project.context.users(position)
    if not users.complete or any(project.context.is_set_by_code(position, key) for key in keys):
        return None
    is_in_a_task = users.tasks and not (position.template or users.callback_tasks or users.callback_dags)
    may_lack_it = any(dag.fact.macros for dag in users.dags) or any(task.is_isolated for task in users.tasks)
    if not is_in_a_task or may_lack_it or is_overwritten(users, keys):
        return None
    current = Use("airflow.sdk.get_current_context")
    return lambda key: (current, "()[", literal(key, position.setting.quote), "]")


def is_overwritten(users: Users, keys: Sequence[str]) -> bool:
    """A task's argument overwrites the context's entry of that name."""
    arguments = (getattr(task.value("op_kwargs"), "entries", ()) for task in users.tasks)
    return any(key in names for names in arguments for key in keys)


class Clearing:
    """The code of one file that rewrites replace, and so the variables that only served it."""

    def __init__(self, project: Project, path: str) -> None:
        self._path, self._variables = path, project.files[path].flows.variables
        self._replaced: list[Span] = []
        self._kept: list[Span] = []
        self._named: set[str] = set()

    def replace(self, span: Span, code: Code = ()) -> None:
        self._replaced.append(span)
        self._kept += (piece.span for piece in code if isinstance(piece, Quote))
        self._named.update(piece for piece in code if isinstance(piece, str))

    def is_gone(self, span: Span) -> bool:
        around = [each for each in self._replaced if each.holds(span)]
        kept = (each for each in self._kept if each.holds(span))
        # What is quoted is kept, but for what is replaced inside it.
        return bool(around) and all(any(quoted.holds(each) for each in around) for quoted in kept)

    def is_unused(self, name: str, uses: Collection[Span]) -> bool:
        return bool(uses) and name not in self._named and all(map(self.is_gone, uses))

    def dead_variables(self) -> Iterator[tuple[Variable, Remove]]:
        for each in sorted(self._variables, key=lambda each: each.statement, reverse=True):
            if (
                each.is_removable
                and each.statement not in self._replaced
                and self.is_unused(each.name, each.uses)
            ):
                self.replace(each.statement)
                yield each, Remove(self._path, each.statement)

"""Rewriting conf reads as reads of `params`, and clearing away the variables that only served them."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from codemods.facts.runtime import ConfUse, Step
from codemods.facts.syntax import Span
from codemods.model.context import Reading
from codemods.model.project import Project, grouped
from codemods.model.usage import Users
from codemods.rewrite.edits import AddItem, Code, DropItem, Edit, Quote, Remove, Replace, Use, literal
from codemods.rules._removed_keys import reader

_NAME = "params"


class Read(NamedTuple):
    reading: Reading
    use: ConfUse
    users: Users


class Source(NamedTuple):
    """The code that gives `params` at a read."""

    code: Code
    how: Literal["at hand", "new parameter", "current context"]


def source_for(project: Project, read: Read) -> Source | None:
    reading, users = read.reading, read.users
    access, path = reading.access, reading.path
    if found := reader(project, reading, (_NAME,)):
        return Source(found(_NAME), "at hand")
    if reading.template or any(
        _NAME in getattr(task.value("op_kwargs"), "entries", ()) for task in users.tasks
    ):
        return None
    symbol = f"{path}:{access.owner}"
    function = project.symbols.definition(symbol)
    if function and function.signature and reading.root.injected and not reading.key_step:
        takes_rest = any(each.kind == "**" for each in function.parameters)
        if (
            not takes_rest
            and _is_free(project, path, access.owner, access.scope)
            and not any(
                project.symbols.callers(symbol) if not any(t.is_taskflow for t in users.tasks) else ()
            )
        ):
            return Source((_NAME,), "new parameter")
    if users.callback_tasks or any(task.is_isolated for task in users.tasks) or _is_rendered(users, symbol):
        return None
    return Source(
        (Use("airflow.sdk.get_current_context"), "()[", literal(_NAME, access.quote), "]"), "current context"
    )


def _is_rendered(users: Users, symbol: str) -> bool:
    """A macro runs while templates are rendered, when there is no current context."""
    return any(dag.fact.macros for dag in users.dags)


def _is_free(project: Project, path: str, owner: str, scope: str) -> bool:
    """Whether a new local called params would hide nothing and be hidden by nothing."""
    definitions = project.files[path].definitions
    function = definitions[owner]
    inside = [
        each for each in definitions.values() if each.kind != "variable" and function.span.holds(each.span)
    ]
    mentioned = (mention.lstrip("@").split(".") for each in inside for mention in each.mentions)
    outer = definitions[function.parent].names if function.parent else ()
    return (
        _NAME not in outer
        and not any(_NAME in each.names for each in inside)
        and not any(_NAME in m for m in mentioned)
    )


def _conf_alias(reading: Reading) -> Step | None:
    """The first variable that holds the conf itself."""
    steps = reading.access.steps
    return next((step for step in steps[steps.index(reading.rest[0]) :] if step.kind == "alias"), None)


def _value(read: Read, params: Code, declared: str) -> Code:
    use, access = read.use, read.reading.access
    assert use.key_span
    value: Code = (*params, "[", Quote(use.key_span), "]") if use.quoted else (*params, f".{use.key}")
    is_plain = use.default_json == declared and (declared == "null" or not use.null_takes_default)
    if is_plain or (use.kind == "require" and declared != "null"):
        return value
    default: Code = (Quote(use.default.span),) if use.default else (access.quote * 2,)
    in_template = read.reading.template is not None
    if use.default and use.default.span.line != use.default.span.end_line and not in_template:
        default = ("(", *default, ")")
    code = (*value, " if ", *value, f" is not {'none' if in_template else 'None'} else ", *default)
    return ("(", *code, ")") if use.tight else code


def rewriting(
    project: Project, reads: list[Read], sources: Mapping[int, Source], defaults: Mapping[int, str]
) -> Iterator[Edit]:
    """`sources` and `defaults` give each read's `params` and declared default, by the id of the read."""
    for (path, owner, in_template), group in grouped(
        reads, lambda r: (r.reading.path, r.reading.access.owner, bool(r.reading.template))
    ).items():
        if in_template:
            yield from (Replace(path, r.use.span, _value(r, (_NAME,), defaults[id(r)])) for r in group)
        else:
            yield from _in_function(project, path, owner, group, sources, defaults)


def _in_function(
    project: Project,
    path: str,
    owner: str,
    reads: list[Read],
    sources: Mapping[int, Source],
    defaults: Mapping[int, str],
) -> Iterator[Edit]:
    accesses = [access for access in project.files[path].accesses if access.owner == owner]
    kept = [read.use.default.span for read in reads if read.use.default]
    replaced = [read.use.span for read in reads]

    def is_gone(span: Span) -> bool:
        return any(each.holds(span) for each in replaced) and all(
            not each.holds(span) or any(each.holds(r) and r.holds(span) for r in replaced) for each in kept
        )

    aliases = grouped(
        (step for access in accesses for step in access.steps if step.kind == "alias"),
        lambda step: step.name_span,
    )
    renamed: dict[Span | None, str] = {}
    for read in reads:
        alias, source = _conf_alias(read.reading), sources[id(read)]
        if (
            alias
            and alias.name_span
            and alias.name_span not in renamed
            and all(is_gone(step.span) for step in aliases[alias.name_span])
        ):
            # The variable only served these reads, so it can hold the params instead.
            replaced.append(alias.name_span)
            is_own = source.code == (_NAME,)
            is_free = (
                _is_free(project, path, owner, read.reading.access.scope) and _NAME not in renamed.values()
            )
            renamed[alias.name_span] = _NAME if is_own or is_free else alias.name
            yield (
                Remove(path, alias.name_span)
                if is_own
                else Replace(path, alias.name_span, (f"{renamed[alias.name_span]} = ", *source.code))
            )
    for read in reads:
        alias = _conf_alias(read.reading)
        params = (
            (renamed[alias.name_span],) if alias and alias.name_span in renamed else sources[id(read)].code
        )
        yield Replace(path, read.use.span, _value(read, params, defaults[id(read)]))

    function = project.files[path].definitions[owner]
    quoted = {
        piece.span
        for source in (sources[id(read)] for read in reads)
        for piece in source.code
        if isinstance(piece, Quote)
    }
    for statement, steps in sorted(aliases.items(), key=lambda pair: pair[0] or function.span, reverse=True):
        is_outermost = statement is not None and statement.column - function.span.column <= 4
        if (
            statement
            and is_outermost
            and statement not in renamed
            and all(is_gone(s.span) and s.span not in quoted for s in steps)
        ):
            replaced.append(statement)
            yield Remove(path, statement)
    if function.signature and any(sources[id(read)].how == "new parameter" for read in reads):
        yield AddItem(path, function.signature, _NAME, ("None",))
    for index, parameter in enumerate(function.parameters):
        is_injected = any(
            read.reading.access.root == parameter.name and read.reading.root.injected for read in reads
        )
        if (
            function.signature
            and is_injected
            and parameter.name == "dag_run"
            and all(map(is_gone, parameter.uses))
        ):
            if project.context.is_only_injected(f"{path}:{owner}") and not parameter.rebound:
                yield DropItem(path, function.signature, index, parameter.annotation)

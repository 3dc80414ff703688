"""Rewriting conf reads as reads of `params`, and clearing away the variables that only served them."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from codemods.core.edits import AddItem, Code, DropItem, Edit, Quote, Remove, Replace, Value
from codemods.core.grouping import grouped
from codemods.core.spans import Span, Symbol
from codemods.facts.runtime import Step
from codemods.model.context import Reading
from codemods.model.project import Project
from codemods.rules.params.conf_uses import Read
from codemods.rules.shared.removed_keys import current_reader, is_overwritten, reader

_NAME = "params"


class Source(NamedTuple):
    """The code that gives `params` at a read."""

    code: Code
    how: Literal["at hand", "new parameter", "current context"]


class Conversion(NamedTuple):
    source: Source
    default: str  # that the key is declared with


def through_params(read: Read, params_reads: list[Reading]) -> Edit | None:
    """A read that falls back on the same key of `params` is just that fallback."""
    use, reading = read.use, read.reading
    fallback = use.default.span if use.default else use.alternative
    is_own_run = reading.is_certain and reading.key == "dag_run" and not read.users.callback_dags
    if not (fallback and use.kind == "get" and is_own_run and reading.access.editable) or use.holder:
        return None
    for other in params_reads:
        step = other.rest[0] if other.is_certain and other.rest else None
        if step and (step.name, step.span) == (read.key, fallback):
            span = use.span if use.default else use.span.through(fallback)
            return Replace(reading.path, span, (Quote(fallback),))
    return None


def source_for(project: Project, read: Read) -> Source | None:
    reading, users = read.reading, read.users
    if _NAME in users.inherited:
        return None
    if found := reader(project, reading, (_NAME,)):
        return Source(found(_NAME), "at hand")
    if reading.template or is_overwritten(users, (_NAME,)):
        return None
    if _can_take_parameter(project, read):
        return Source((_NAME,), "new parameter")
    current = current_reader(project, reading, (_NAME,))
    return Source(current(_NAME), "current context") if current else None


def _can_take_parameter(project: Project, read: Read) -> bool:
    reading, function = read.reading, project.symbols.definition(read.function)
    if not (function and function.signature and reading.root.injected) or reading.key_step:
        return False
    takes_rest = any(each.kind == "**" for each in function.parameters)
    is_free = _is_free(project, reading.path, function.key)
    return is_free and not takes_rest and project.context.is_only_injected(read.function)


def _is_free(project: Project, path: str, owner: str) -> bool:
    """Whether a new local called params would hide nothing and be hidden by nothing."""
    definitions = project.files[path].definitions
    function = definitions[owner]
    inside = [
        each for each in definitions.values() if each.kind != "variable" and function.span.holds(each.span)
    ]
    mentioned = (mention.lstrip("@").split(".") for each in inside for mention in each.mentions)
    taken = [name for each in inside for name in each.names]
    while function.parent:
        function = definitions[function.parent]
        taken += function.names
    return _NAME not in taken and not any(_NAME in parts for parts in mentioned)


def _conf_alias(reading: Reading) -> Step | None:
    """The first variable that holds the conf itself."""
    steps = reading.access.steps
    return next((step for step in steps[steps.index(reading.rest[0]) :] if step.kind == "alias"), None)


def _replacement(read: Read, params: Code, declared: str) -> Replace:
    use, path = read.use, read.reading.path
    assert use.key_span
    if use.holder:
        return Replace(path, use.holder, params)
    value: Code = (*params, "[", Quote(use.key_span), "]") if use.quoted else (*params, f".{use.key}")
    is_plain = use.default_json == declared and (declared == "null" or not use.null_takes_default)
    if is_plain or (use.kind == "require" and declared != "null"):
        return Replace(path, use.span, value)
    in_template = read.reading.template is not None
    default: Code = (Quote(use.default.span),) if use.default else (read.reading.access.quote * 2,)
    spans_lines = use.default and use.default.span.line < use.default.span.end_line
    if use.default and spans_lines and use.default.kind not in ("call", "dict", "list"):
        default = ("(", *default, ")")
    code = (*value, " if ", *value, f" is not {'none' if in_template else 'None'} else ", *default)
    is_in_string = in_template or bool(read.reading.access.quote)
    return Replace(path, use.span, ("(", *code, ")") if use.tight else code, breakable=not is_in_string)


def rewriting(project: Project, conversions: Mapping[Read, Conversion]) -> Iterator[Edit]:
    in_code = []
    for read, conversion in conversions.items():
        if read.reading.template:
            yield _replacement(read, conversion.source.code, conversion.default)
        else:
            in_code.append(read)
    for reads in grouped(in_code, lambda read: read.function).values():
        yield from _Function(project, {read: conversions[read] for read in reads}).edits()


class _Function:
    """The converted reads of one function."""

    def __init__(self, project: Project, conversions: Mapping[Read, Conversion]) -> None:
        first = next(iter(conversions))
        self._project, self._conversions, self._path = project, conversions, first.reading.path
        file = project.files[self._path]
        self._function = file.definitions[first.reading.access.owner]
        self._accesses = [access for access in file.accesses if access.owner == self._function.key]
        aliases = (step for access in self._accesses for step in access.steps if step.kind == "alias")
        self._alias_uses = grouped(aliases, lambda step: step.name_span)  # by the variable's assignment
        self._replaced = [read.use.span for read in conversions]
        self._kept = [read.use.default.span for read in conversions if read.use.default]
        sources = (piece for each in conversions.values() for piece in each.source.code)
        self._quoted = {piece.span for piece in sources if isinstance(piece, Quote)}

    def edits(self) -> Iterator[Edit]:
        renamed: dict[Span | None, str] = {}
        for read, (source, default) in self._conversions.items():
            alias = _conf_alias(read.reading)
            statement = alias.name_span if alias else None
            if alias and statement and statement not in renamed and self._is_unused(statement):
                # The variable only served these reads, so it can hold the params instead.
                is_free = _is_free(self._project, self._path, self._function.key) and not renamed
                renamed[statement] = _NAME if source.code == (_NAME,) or is_free else alias.name
                yield self._reassigned(statement, renamed[statement], source)
            yield _replacement(read, (renamed[statement],) if statement in renamed else source.code, default)
        for statement in sorted(filter(None, self._alias_uses), reverse=True):
            # Deeper down, it may be the only statement of its block.
            is_outermost = statement.column - self._function.span.column <= 4
            if is_outermost and statement not in renamed and self._is_unused(statement):
                self._replaced.append(statement)
                yield Remove(self._path, statement)
        yield from self._signature_edits()

    def _reassigned(self, statement: Span, name: str, source: Source) -> Edit:
        self._replaced.append(statement)
        if source.code == (name,):
            return Remove(self._path, statement)
        # The read may be in an f-string, whose quotes do not bind here.
        code = (Value(piece.json) if isinstance(piece, Value) else piece for piece in source.code)
        return Replace(self._path, statement, (f"{name} = ", *code))

    def _is_unused(self, assignment: Span) -> bool:
        return all(
            self._is_gone(use.span) and use.span not in self._quoted for use in self._alias_uses[assignment]
        )

    def _is_gone(self, span: Span) -> bool:
        around = [each for each in self._replaced if each.holds(span)]
        defaults = (each for each in self._kept if each.holds(span))
        return bool(around) and all(any(map(default.holds, around)) for default in defaults)

    def _signature_edits(self) -> Iterator[Edit]:
        function, signature = self._function, self._function.signature
        if signature is None:
            return
        if any(each.source.how == "new parameter" for each in self._conversions.values()):
            yield AddItem(self._path, signature, _NAME, ("None",))
        run, symbol = function.parameter("dag_run"), Symbol(self._path, function.key)
        if not run or run.rebound or not run.uses or not all(map(self._is_gone, run.uses)):
            return
        # What takes the place of a next_ key, or of `ti.dag_run`, reads the run.
        steps = {step.name for access in self._accesses for step in access.steps}
        is_next = (name.startswith(("next_ds", "next_execution_date")) for name in (*function.names, *steps))
        is_needed = any(is_next) or "dag_run" in steps or "get_dagrun" in steps
        context = self._project.context
        if not is_needed and context.role(symbol, run.name).injected and context.is_only_injected(symbol):
            yield DropItem(self._path, signature, function.parameters.index(run), run.annotation)

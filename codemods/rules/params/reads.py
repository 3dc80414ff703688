"""Rewriting conf reads as reads of `params`, and clearing away the variables that only served them."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from codemods.core.edits import AddItem, Code, DropItem, Edit, Quote, Remove, Replace, Value
from codemods.core.grouping import grouped
from codemods.core.spans import Span, Symbol
from codemods.facts.flows import Variable
from codemods.model.project import Project
from codemods.rules.params.conf_uses import Read
from codemods.rules.shared.reach import Clearing, at_hand, bracketed, from_current, is_overwritten

_NAME = "params"
# What takes the place of these reads the run.
_NEED_THE_RUN = ("next_ds", "next_execution_date", "prev_ds", "prev_execution_date", "dag_run", "get_dagrun")


class Source(NamedTuple):
    """The code that gives `params` at a read. A helper is handed it in place of the conf."""

    code: Code
    how: Literal["at hand", "new parameter", "current context", "handed", "fallback"]


class Conversion(NamedTuple):
    source: Source
    default: str = ""  # that the key is declared with


def through_params(read: Read, params_reads: list[Read]) -> Conversion | None:
    """A read that falls back on the same key of `params` is just that fallback."""
    use = read.use
    fallback = use.default.span if use.default else use.alternative
    is_own_run = read.is_own and not read.users.callback_dags and not read.helper
    if not (fallback and use.kind == "get" and is_own_run and read.position.setting.editable) or use.holder:
        return None
    if any(each.is_own and (each.key, each.use.span) == (read.key, fallback) for each in params_reads):
        return Conversion(Source((Quote(fallback),), "fallback"))
    return None


def source_for(project: Project, read: Read) -> Source | None:
    position = read.position
    if read.parameter:
        return Source((read.parameter,), "handed")
    if found := at_hand(project, position, (_NAME,)):
        return Source(found(_NAME), "at hand")
    if position.template or is_overwritten(read.users, (_NAME,)):
        return None
    if _can_take_parameter(project, position.function):
        return Source((_NAME,), "new parameter")
    current = from_current(project, position, (_NAME,))
    return Source(current(_NAME), "current context") if current else None


def _can_take_parameter(project: Project, symbol: Symbol) -> bool:
    function = project.symbols.definition(symbol)
    if not (function and function.signature) or any(each.kind == "**" for each in function.parameters):
        return False
    roles = (project.context.role(symbol, each.name) for each in function.parameters)
    is_filled = any(role and role.is_certain and role.is_injected for role in roles)
    return is_filled and _is_free(project, symbol) and project.context.is_only_injected(symbol)


def _is_free(project: Project, symbol: Symbol) -> bool:
    """Whether a new local called params would hide nothing and be hidden by nothing."""
    definitions = project.files[symbol.path].definitions
    function = definitions[symbol.key]
    inside = [
        each for each in definitions.values() if each.kind != "variable" and function.span.holds(each.span)
    ]
    mentioned = (mention.lstrip("@").split(".") for each in inside for mention in each.mentions)
    taken = [name for each in inside for name in each.names]
    while function.parent:
        function = definitions[function.parent]
        taken += function.names
    return _NAME not in taken and not any(_NAME in parts for parts in mentioned)


def _replacements(read: Read, source: Source, declared: str) -> Iterator[Replace]:
    if edit := _replacement(read, source, declared):
        yield edit
        if read.use.idle_guard and declared == "null":
            yield Replace(read.path, read.use.idle_guard, ())


def _replacement(read: Read, source: Source, declared: str) -> Replace | None:
    """None where a helper's read gives the same from params as it stands."""
    use, path, params, setting = read.use, read.path, source.code, read.position.setting
    if source.how == "fallback":
        return Replace(
            path, use.span if use.default else use.span.through(use.alternative or use.span), params
        )
    if use.holder or not use.key_span:
        return None if source.how == "handed" else Replace(path, use.holder or use.span, params)
    value: Code = (*params, "[", Quote(use.key_span), "]") if use.quoted else (*params, f".{use.key}")
    is_plain = use.default_json == declared and (declared == "null" or not use.null_takes_default)
    if is_plain or (use.kind == "require" and declared != "null"):
        return None if source.how == "handed" else Replace(path, use.brackets or use.span, value)
    if source.how == "handed":  # a test may hand it a dict that lacks the key
        value = (*params, ".get(", Quote(use.key_span), ")")
    default: Code = (Quote(use.default.span),) if use.default else (setting.quote * 2,)
    spans_lines = use.default and use.default.span.line < use.default.span.end_line
    if use.default and spans_lines and use.default.kind not in ("call", "dict", "list"):
        default = ("(", *default, ")")
    code = (*value, " if ", *value, f" is not {'none' if read.position.template else 'None'} else ", *default)
    return Replace(path, use.span, bracketed(code, "conditional", setting), not read.position.is_in_string)


def rewriting(project: Project, conversions: Mapping[Read, Conversion]) -> Iterator[Edit]:
    for reads in grouped(conversions, owner_of).values():
        own = {read: conversions[read] for read in reads}
        if reads[0].position.template:
            yield from (edit for read, conversion in own.items() for edit in _replacements(read, *conversion))
        else:
            yield from _Function(project, own).edits()


def owner_of(read: Read) -> tuple[Symbol, bool]:
    """The outermost function around it whose variables it may use, and whether it is in a template."""
    return Symbol(read.path, read.position.setting.scope.partition(".lambda")[0]), bool(
        read.position.template
    )


class _Function:
    """The converted reads of one function."""

    def __init__(self, project: Project, conversions: Mapping[Read, Conversion]) -> None:
        self._symbol = owner_of(next(iter(conversions)))[0]
        self._project, self._conversions, self._path = project, conversions, self._symbol.path
        self._file = project.files[self._path]
        self._variables = {each.statement: each for each in self._file.flows.variables}

    def edits(self) -> Iterator[Edit]:
        clearing, sources = Clearing(self._project, self._path), dict[Read, Source]()
        for statement, reads in grouped(self._conversions, lambda read: read.use.variable).items():
            variable = self._variables.get(statement) if statement else None
            if variable and (source := self._through(variable, reads, is_first=not sources)):
                # The read may be in an f-string, whose quotes do not bind here.
                given = self._conversions[reads[0]].source.code
                code = (
                    *source.code,
                    " = ",
                    *(Value(each.json) if isinstance(each, Value) else each for each in given),
                )
                clearing.replace(variable.statement, code)
                yield Replace(self._path, variable.statement, code)
                sources |= dict.fromkeys(reads, source)
        for read, (source, default) in self._conversions.items():
            for edit in _replacements(read, sources.get(read, source), default):
                clearing.replace(edit.span, edit.code)
                yield edit
        removals: Iterator[Remove] = (removal for _, removal in clearing.dead_variables())
        yield from removals
        yield from self._signature_edits(clearing)

    def _through(self, variable: Variable, reads: list[Read], is_first: bool) -> Source | None:
        """A variable that only served these reads can hold the params instead, unless another does."""
        trial = Clearing(self._project, self._path)
        for read in reads:
            trial.replace(read.use.span, (Quote(read.use.default.span),) if read.use.default else ())
            if read.use.idle_guard and self._conversions[read].default == "null":
                trial.replace(read.use.idle_guard)
        sources = [self._conversions[read].source for read in reads]
        if any(len(each.code) == 1 for each in sources) or not trial.is_unused(variable.name, variable.uses):
            return None
        if self._is_bound_later(sources[0].code, variable.statement):
            return None
        is_free = is_first and _is_free(self._project, self._symbol)
        return Source((_NAME if is_free else variable.name,), "at hand")

    def _is_bound_later(self, code: Code, statement: Span) -> bool:
        return any(
            each.name == code[0] and not each.reach.holds(statement) for each in self._variables.values()
        )

    def _signature_edits(self, clearing: Clearing) -> Iterator[Edit]:
        for symbol in {
            read.position.function
            for read, each in self._conversions.items()
            if each.source.how == "new parameter"
        }:
            if signature := self._file.definitions[symbol.key].signature:
                yield AddItem(self._path, signature, _NAME, ("None",))
        function, context = self._file.definitions[self._symbol.key], self._project.context
        run = function.parameter("dag_run")
        if not (run and function.signature) or run.rebound or not clearing.is_unused(run.name, run.uses):
            return
        used = (each.name.lstrip("[") for each in self._file.flows.uses if function.span.holds(each.span))
        is_needed = any(name.startswith(_NEED_THE_RUN) for name in (*used, *{*function.names} - {run.name}))
        role = context.role(self._symbol, run.name)
        if not is_needed and role and role.is_injected and context.is_only_injected(self._symbol):
            yield DropItem(self._path, function.signature, function.parameters.index(run), run.annotation)

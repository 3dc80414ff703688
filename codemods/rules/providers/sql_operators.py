"""From each database's own operator to SQLExecuteQueryOperator."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from codemods.airflow.moves import canonical
from codemods.airflow.providers import _SNOWFLAKE, DATABASES, Database
from codemods.core.edits import AddItem, Code, Edit, Fit, NameItem, Quote, Replace, Use, Wrap, listed, literal
from codemods.core.findings import Finding, finding
from codemods.core.grouping import grouped
from codemods.core.spans import Site, Span, Symbol
from codemods.facts.file import FileFacts
from codemods.facts.pipeline import Choice, Given, Keyed, Listed, Value, Written, is_known
from codemods.facts.syntax import Reference
from codemods.model.graph import TaskNode
from codemods.model.project import Project
from codemods.rules.shared.keywords import dropping, editable

GENERIC = "airflow.providers.common.sql.operators.sql.SQLExecuteQueryOperator"


_NOW_TEMPLATED = "Strings in parameters are now rendered as templates."


class _DeclinedError(Exception):
    """There is no exact rewrite. The message completes "It stays, because"."""


class _Mention(NamedTuple):
    """One place that names an old operator, and the tasks that come of it."""

    file: FileFacts
    reference: Reference
    operator: str
    tasks: list[TaskNode]

    @property
    def site(self) -> Site:
        return Site(self.file.path, self.reference.span)

    @property
    def database(self) -> Database:
        return DATABASES[self.operator]


def find(project: Project) -> Iterator[Finding]:
    tasks = [task for task in project.tasks if task.fact.operator in DATABASES]
    mentions = list(_mentions(project, tasks))
    plans: dict[Site, list[Edit]] = {}
    reasons: dict[Site, str] = {}
    for mention in mentions:
        try:
            plans[mention.site] = list(_Plan(project, mention).edits())
        except _DeclinedError as reason:
            reasons[mention.site] = str(reason)
    for site in _entangled(project, mentions, set(reasons)):
        reasons[site] = "its arguments are shared with an operator that keeps their old names"
    for mention in mentions:
        name = mention.operator.rpartition(".")[2]
        if mention.site in reasons:
            message = (
                f"{name} is gone. It stays, because {reasons[mention.site]}. {_way_out(mention.database)}"
            )
            yield finding(mention.site, "breaks", message)
        else:
            message = f"{name} is now SQLExecuteQueryOperator."
            yield finding(mention.site, "breaks", message, *plans[mention.site], differs=_differs(mention))


def _way_out(database: Database) -> str:
    moved = f", and {', '.join(database.hook_params)} in hook_params" if database.hook_params else ""
    return f"Use SQLExecuteQueryOperator, with conn_id for {database.conn_keyword}{moved}."


def _differs(mention: _Mention) -> str:
    database = mention.database
    may_render = not database.templated_parameters and any(
        _renders(given.value) is None for task in mention.tasks if (given := task.given("parameters"))
    )
    pushes_nothing = database is _SNOWFLAKE and all(t.value("do_xcom_push") is False for t in mention.tasks)
    return " ".join(filter(None, ("" if pushes_nothing else database.differs, _NOW_TEMPLATED * may_render)))


def _mentions(project: Project, tasks: list[TaskNode]) -> Iterator[_Mention]:
    by_call = grouped(tasks, lambda task: task.fact.inner)
    for file, reference, dotted in project.references(*DATABASES):
        operator = next(name for name in DATABASES if dotted.startswith(name))
        made = by_call.get(Site(file.path, reference.call.span), []) if reference.call else []
        if reference.role == "base":
            symbol = _class_with_base(file, reference)
            made = [task for task in tasks if _derives(project, task.fact.subclass, symbol)]
        yield _Mention(file, reference, operator, made)


def _class_with_base(file: FileFacts, reference: Reference) -> Symbol:
    innermost = file.class_with_base(reference)
    assert innermost
    return Symbol(file.path, innermost.key)


def _derives(project: Project, symbol: Symbol | None, ancestor: Symbol) -> bool:
    definition = project.symbols.definition(symbol) if symbol else None
    if symbol is None or definition is None:
        return False
    bases = (project.symbols.resolve(symbol.path, base) for base in definition.bases if base)
    return symbol == ancestor or any(base != symbol and _derives(project, base, ancestor) for base in bases)


def _entangled(project: Project, mentions: list[_Mention], declined: set[Site]) -> set[Site]:
    """The mentions that take an argument from the same place as a task that will not be rewritten."""
    owners = {task: mention.site for mention in mentions for task in mention.tasks}
    keywords = {each.database.conn_keyword for each in mentions}
    users: dict[tuple[str, Span, int], set[Site | None]] = {}
    for task in project.tasks if mentions else ():
        for keyword in keywords & task.fact.arguments.entries.keys():
            if written := task.fact.arguments.entries[keyword].written:
                owner = owners.get(task) if task.file in project.named else None
                users.setdefault((written.path, written.holder, written.index), set()).add(owner)
    stuck: set[Site | None] = {None, *declined}
    while more := {site for sites in users.values() if not stuck.isdisjoint(sites) for site in sites} - stuck:
        stuck |= more
    return {site for site in stuck if site} - declined


def _renders(value: Value) -> bool | None:
    """Whether Airflow would take part of a value for a template or a template file. None if unknown."""
    if isinstance(value, str):
        is_template = "{{" in value or "{%" in value or value.endswith((".sql", ".json"))
        return is_template or (False if is_known(value) else None)
    if isinstance(value, Keyed | Listed):
        parts = (
            value.items if isinstance(value, Listed) else [given.value for given in value.entries.values()]
        )
        answers = set(map(_renders, parts))
        return True in answers or (None if value.open or None in answers else False)
    return False if isinstance(value, int | float | None) else None


class _Plan:
    """The edits for one mention."""

    def __init__(self, project: Project, mention: _Mention) -> None:
        self._project, self._mention, self._database = project, mention, mention.database
        self._file, self._reference, self._tasks = mention.file, mention.reference, mention.tasks

    def edits(self) -> Iterator[Edit]:
        reference, path = self._reference, self._file.path
        is_partial = reference.dotted.endswith(".partial")
        if canonical(reference.dotted) != self._mention.operator + ".partial" * is_partial:
            raise _DeclinedError("an attribute of the class is used here")
        yield Replace(path, reference.spans[-1 - is_partial], (Use(GENERIC, reference.imported),))
        if reference.role == "base":
            self._check_subclass()
        elif reference.role not in ("call", "annotation"):
            raise _DeclinedError(
                "the class is tested for or passed on here, and its successor serves all databases"
            )
        if reference.role == "call" and not self._tasks:
            yield from self._untraced_call()
        for task in self._tasks:
            self._check_behaviour(task)
        for call, tasks in grouped(self._tasks, lambda task: task.fact.inner).items():
            yield Fit(call.path, call.span)
            yield from self._connection(call, tasks)
            yield from self._hook_params(call, tasks)

    def _check_subclass(self) -> None:
        symbol = _class_with_base(self._file, self._reference)
        key = symbol.key
        old_attributes = {f"{key}.{name}" for name in (self._database.conn_keyword, "hook")}
        for definition in self._file.definitions.values():
            owners = (".".join(each.split(".")[: key.count(".") + 2]) for each in definition.mentions)
            if not old_attributes.isdisjoint(owners):
                raise _DeclinedError("the subclass uses attributes that only the old class had")
        if not self._tasks or not all(map(self._project.is_fully_traced, self._callers_of(symbol))):
            raise _DeclinedError("not every use of the subclass can be seen")

    def _callers_of(self, symbol: Symbol) -> Iterator[Symbol]:
        referrers = self._project.symbols.referrers(symbol)
        own = f"{symbol.key}."
        return (each for each in referrers if not (each.path == symbol.path and each.key.startswith(own)))

    def _check_behaviour(self, task: TaskNode) -> None:
        database = self._database
        if task.given("runtime_parameters") or "runtime_parameters" in task.defaults.entries:
            raise _DeclinedError('runtime_parameters must become hook_params={"options": "-c name=value"}')
        if not database.templated_parameters and _renders(task.value("parameters")):
            raise _DeclinedError("its parameters would now be rendered as templates")
        if database.conn_keyword in task.fact.assigned:
            raise _DeclinedError(f"{database.conn_keyword} is set after the task is made")
        if database is _SNOWFLAKE and (task.fact.handled or task.fact.task_id in self._pulled):
            raise _DeclinedError("its result may be read, and the rows are no longer dicts (pass a handler)")
        if database is _SNOWFLAKE and (task.fact.arguments.open or task.fact.mapped):
            raise _DeclinedError("not all of its arguments can be seen")

    @cached_property
    def _pulled(self) -> set[object]:
        """The task ids that some `xcom_pull` names."""
        calls = (each.use.call for each in self._project.uses.named("xcom_pull") if each.use.call)
        named = (task_ids for call in calls if (task_ids := call.get("task_ids", 0)))
        return {each.constant for ids in named for each in (ids, *(part.value for part in ids.parts))}

    def _untraced_call(self) -> Iterator[Edit]:
        call = self._reference.call
        index = call.index(self._database.conn_keyword) if call else None
        special = ("parameters", "runtime_parameters", *self._database.hook_params)
        if call is None or index is None or self._database is _SNOWFLAKE or any(map(call.get, special)):
            raise _DeclinedError("not all of its arguments can be seen")
        yield NameItem(self._file.path, call.span, index, "conn_id")

    def _connection(self, call: Site, tasks: list[TaskNode]) -> Iterator[Edit]:
        keyword = self._database.conn_keyword
        givens = [given for task in tasks if (given := task.given(keyword))]
        if any(task.given("conn_id") for task in tasks):
            if givens or not all(task.given("conn_id") for task in tasks):
                raise _DeclinedError(f"both conn_id and {keyword} name a connection here")
        elif len(givens) == len(tasks):
            for written in self._places(givens):
                yield NameItem(written.path, written.holder, written.index, "conn_id")
        elif givens or any(task.fact.arguments.open or task.fact.mapped == "expand_kwargs" for task in tasks):
            raise _DeclinedError(f"{keyword} may be given to only some of the tasks made here")
        else:
            default = (literal(f"{self._database.prefix}_default"),)
            yield AddItem(call.path, call.span, "conn_id", self._default(call, tasks, keyword) or default)

    def _places(self, givens: Iterable[Given]) -> list[Written]:
        """Where an argument is written, if each place may be changed."""
        places = []
        for given in givens:
            written = editable(given)
            if not written or not given.certain:
                raise _DeclinedError("an argument that must change is set or read by other code too")
            places.append(written)
        return places

    def _default(self, call: Site, tasks: list[TaskNode], keyword: str) -> Code | None:
        """Code for what default_args gives the tasks of one call. Other operators may need it there."""
        if any(task.defaults.open and keyword not in task.defaults.entries for task in tasks):
            raise _DeclinedError(f"{keyword} may come from default_args that cannot be seen")
        givens = [task.defaults.entries.get(keyword) for task in tasks]
        spellings = {self._spelling(call, keyword, given) if given else None for given in givens}
        if len(spellings) > 1:
            raise _DeclinedError(f"default_args give the tasks made here different values for {keyword}")
        return spellings.pop()

    def _spelling(self, call: Site, keyword: str, given: Given) -> Code:
        is_as_written = given.certain and not isinstance(given.value, Choice)
        if is_as_written and given.written and (variable := self._variable_holding(call, given.written)):
            return (f"{variable}[", literal(keyword), "]")
        if given.certain and isinstance(given.value, str) and is_known(given.value):
            return (literal(given.value),)
        raise _DeclinedError(f"the value of {keyword} in default_args is out of reach here")

    def _variable_holding(self, call: Site, written: Written) -> str | None:
        """The module-level variable that is just this dict, if its name means the same at the call."""
        name = self._project.symbols.variable_at(written.path, written.holder.line)
        if written.path != call.path or not name:
            return None
        definitions = self._project.files[call.path].definitions
        variable = definitions[name]
        is_whole = variable.span.end == written.holder.end and variable.span.line == written.holder.line
        scopes = (each for each in definitions.values() if each.key and each.span.holds(call.span))
        is_hidden = any(name in scope.names for scope in scopes)
        return name if is_whole and not variable.mentioned and not is_hidden else None

    def _hook_params(self, call: Site, tasks: list[TaskNode]) -> Iterator[Edit]:
        entries: list[Code] = []
        in_call: list[Written] = []
        for keyword, name in self._database.hook_params.items():
            givens = [given for task in tasks if (given := task.given(keyword))]
            places = {given.written and Site(given.written.path, given.written.holder) for given in givens}
            if givens and places == {call}:
                written = self._places(givens)[0]
                in_call.append(written)
                entries.append((literal(name), ": ", Quote(written.site.span, "items")))
            elif self._database is not _SNOWFLAKE:
                continue  # the generic operator has a `database` of its own, to the same effect
            elif givens:
                raise _DeclinedError(f"{keyword} is not written in the call itself")
            elif default := self._default(call, tasks, keyword):
                entries.append((literal(name), ": ", *default))
        if not entries or self._database_may_stay(tasks):
            return
        if any(task.value("hook_params") is not None for task in tasks):
            raise _DeclinedError("it already has hook_params to merge with")
        if len(entries) == len(in_call) == 1:
            only = in_call[0]
            yield NameItem(only.path, only.holder, only.index, "hook_params")
            yield Wrap(only.path, only.site.span, ("{", *entries[0][:2]), ("}",))
        else:
            yield from map(dropping, in_call)
            yield AddItem(call.path, call.span, "hook_params", ("{", *listed(*entries), "}"))

    def _database_may_stay(self, tasks: list[TaskNode]) -> bool:
        """Whether to leave `database` to the generic operator, because hook_params is or may be taken."""
        if self._database is _SNOWFLAKE:
            return False
        own = [task.value("hook_params") for task in tasks]
        name = self._database.hook_params["database"]
        names_another = any(isinstance(each, Keyed) and name in each.entries for each in own)
        return not names_another and (any(own) or any(task.fact.mapped for task in tasks))

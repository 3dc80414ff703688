"""Turning an operator with a python_callable into the TaskFlow decorator that does the same."""

import keyword
from collections.abc import Iterator, Mapping

from codemods.facts.file import FileFacts
from codemods.facts.pipeline import Keyed, Listed, Value
from codemods.facts.runtime import AIRFLOW2_KEYS, NEW_KEYS, REMOVED_KEYS
from codemods.facts.syntax import Call, Definition, Expr
from codemods.findings import Finding, finding
from codemods.model.graph import TaskNode
from codemods.model.project import Project, grouped
from codemods.rewrite.edits import AddItem, AddLines, Code, DropItem, Edit, Quote, Replace, Unpacked, Use
from codemods.rules._removed_keys import parameter_edits

PYTHON = "airflow.providers.standard.operators.python."

_KEYS = AIRFLOW2_KEYS | NEW_KEYS
_FOR_THE_CALL = ("python_callable", "op_args", "op_kwargs", "provide_context")


class _Declined(Exception):
    """The decorator would not do the same. The message says why, and what a person can do."""


def convert(project: Project, decorators: Mapping[str, str]) -> Iterator[Finding]:
    """`decorators` maps an operator's class name to what follows `task`, such as ".branch"."""
    tasks = (task for task in project.tasks if task.fact.operator.removeprefix(PYTHON) in decorators)
    for site, group in grouped(tasks, lambda task: task.fact.site).items():
        first = group[0]
        decorator, dags = (
            f"@task{decorators[first.kind]}",
            tuple(sorted({n for t in group for n in t.dag_names})),
        )
        try:
            edits = _edits(project, group, decorators[first.kind])
        except _Declined as reason:
            yield finding(
                site, "modernize", f"This {first.kind} does not become {decorator}: {reason}", dags=dags
            )
        else:
            yield finding(site, "modernize", f"This {first.kind} can be {decorator}.", *edits, dags=dags)


def _edits(project: Project, tasks: list[TaskNode], suffix: str) -> list[Edit]:
    """For the tasks that one call makes."""
    first = tasks[0]
    path, call, placement = first.fact.site.path, first.fact.call, first.fact.placement
    edits: list[Edit] = []
    functions = [_function(project, task) for task in tasks]
    for task, function in zip(tasks, functions, strict=True):
        edits += _check_signature(project, task, function)
    assert call
    if any(first.given(name) and not call.get(name) for name in _FOR_THE_CALL):
        raise _Declined(
            "its callable or that callable's arguments come from a ** dict. Write them out in the call."
        )
    has_cleanup = first.dag and any(task.fact.spots for task in first.dag.tasks)
    if has_cleanup and not suffix and not placement.variable:
        raise _Declined("the teardown rule may need to name it. Assign it to a variable.")
    given = {name: value for name in _FOR_THE_CALL if (value := call.get(name))}
    edits += (DropItem(path, call.span, call.index(name) or 0, value.span) for name, value in given.items())
    if any(function.returns_mapping for function in functions) and not first.given("multiple_outputs"):
        edits.append(AddItem(path, call.span, "multiple_outputs", ("False",)))
    edits.append(Replace(path, call.callee, (Use("airflow.sdk.task"), suffix)))
    invocation: Code = (_arguments(given.get("op_args"), given.get("op_kwargs")),)
    is_exported = (
        not placement.scope and placement.variable and project.symbols.is_exported(path, placement.variable)
    )
    if is_exported or not placement.wiring_only or any(t.fact.handled or t.fact.spots for t in tasks):
        invocation += (".operator",)
    options, callable_ = Quote(call.span, original=True), Quote(given["python_callable"].span)
    function = functions[0]
    if all(each is function for each in functions) and _can_decorate(project, first, function, call):
        decoration = AddLines(path, function.span, (("@", options),))
        return [*edits, decoration, Replace(path, call.span, (callable_, *invocation), breakable=True)]
    span = callable_.span
    wrapped: Code = (callable_,)
    if span.line != span.end_line:
        wrapped = (callable_,)
    return [*edits, Replace(path, call.span, (options, "(", *wrapped, ")", *invocation), breakable=True)]


def _arguments(positional: Expr | None, keywords: Expr | None) -> Unpacked:
    positional, keywords = (
        None if each is None or each.kind == "constant" else each for each in (positional, keywords)
    )
    names = [part.keyword for part in keywords.parts] if keywords else []
    spelled_out = len(set(names)) == len(names) and all(
        n.isidentifier() and not keyword.iskeyword(n) for n in names
    )
    return Unpacked(
        positional and positional.span,
        keywords and keywords.span,
        unpack_positional=bool(positional and positional.kind != "list"),
        unpack_keywords=bool(keywords and not (keywords.kind == "dict" and spelled_out)),
    )


def _function(project: Project, task: TaskNode) -> Definition:
    fact = task.fact
    if fact.subclass:
        raise _Declined("it is a subclass, whose own code the decorator would not run. Keep it.")
    if fact.mapped:
        raise _Declined("it is mapped. Port it by hand, with .expand_kwargs().")
    if fact.arguments.open or not fact.call:
        raise _Declined("its arguments cannot all be resolved. Write them out in the call.")
    function = fact.function and project.symbols.definition(f"{fact.function.path}:{fact.function.key}")
    if not (fact.function and function):
        raise _Declined(
            "its callable cannot be resolved to one function of the project, so its signature is unknown. Check it, and port it by hand."
        )
    if fact.function.partial:
        raise _Declined("the decorator rejects functools.partial. Pass the partial's arguments in op_kwargs.")
    if (retries := task.given("retries")) and not isinstance(retries.value, int | None):
        raise _Declined(
            "the decorator rejects a retries that is no int. Check that it is one, and port it by hand."
        )
    return function


def _check_signature(project: Project, task: TaskNode, function: Definition) -> list[Edit]:
    """The decorator binds the arguments as the file loads. Returns the edits that this relies on."""
    callee = task.fact.function
    assert callee
    parameters = function.parameters[callee.bound :]
    named = [each for each in parameters if each.kind not in ("*", "**")]
    positional = [each for each in named if each.kind != "keyword"]
    arguments, keywords = (given and given.value for given in map(task.given, ("op_args", "op_kwargs")))
    if not isinstance(arguments, Listed | None) or not isinstance(keywords, Keyed | None):
        raise _Declined(
            "op_args or op_kwargs is not a list or dict that can be resolved. Write it out in the call."
        )
    if _is_open(arguments) or (_is_open(keywords) and (named or not any(p.kind == "**" for p in parameters))):
        raise _Declined("op_args or op_kwargs cannot be resolved in full. Write it out in the call.")
    count, keys = len(arguments.items) if arguments else 0, set(keywords.entries if keywords else ())
    if "self" in keys or any(each.name == "self" for each in parameters):
        raise _Declined("the decorator rejects an argument named self. Rename it.")
    for name in (
        sorted(keys - {each.name for each in named}) if not any(p.kind == "**" for p in parameters) else ()
    ):
        raise _Declined(
            f"{function.name} does not take {name!r}, which the operator drops and the decorator rejects. Remove it from op_kwargs."
        )
    if (count > len(positional) and not any(p.kind == "*" for p in parameters)) or keys & {
        p.name for p in positional[:count]
    }:
        raise _Declined(f"op_args does not fit the signature of {function.name}. Mend that first.")
    if {"op_args", "op_kwargs", "templates_dict", "python_callable"} & task.defaults.entries.keys():
        raise _Declined(
            "default_args gives it arguments that the decorator would not apply. Move them to the task."
        )
    edits: list[Edit] = []
    after_key = ""
    for each in named:
        name, supplied = each.name, each.name in keys or each in positional[:count]
        if name in _KEYS and each.default == "other":
            raise _Declined(
                f"the decorator allows only None as the default of {name}, a context key. Change the default."
            )
        if name not in keys and name not in _KEYS and name in task.defaults.entries:
            raise _Declined(
                f"the decorator would fill the parameter {name} from default_args. Rename it, or pass it in op_kwargs."
            )
        if (
            name not in keys
            and name not in _KEYS
            and (task.defaults.open or (not task.dag and task.trace.orphan_of))
        ):
            raise _Declined(
                f"default_args cannot be resolved, and the decorator would fill {name} from it. Pass it in op_kwargs."
            )
        if not (supplied or each.default or name in AIRFLOW2_KEYS):
            raise _Declined(
                f"nothing supplies the parameter {name}, so the file would stop loading. Mend that first."
            )
        if name in REMOVED_KEYS and not (supplied or each.default):
            renaming = "context" in project.rules and parameter_edits(project, callee.path, function).get(
                name
            )
            if not renaming:
                raise _Declined(
                    f"{name} is no longer a context key, so the file would stop loading. Replace it first."
                )
            edits += renaming
        if (
            after_key
            and each.kind != "keyword"
            and not each.default
            and name not in _KEYS - REMOVED_KEYS | {"execution_date"}
        ):
            if not project.reaches("3.2"):
                raise _Declined(
                    f"before Airflow 3.2 the decorator rejects {after_key} before a required parameter. Move it to the end."
                )
        after_key = after_key or (name if name in _KEYS else "")
    return edits


def _is_open(value: Value) -> bool:
    return isinstance(value, Listed | Keyed) and value.open


def _can_decorate(project: Project, task: TaskNode, function: Definition, call: Call) -> bool:
    """Whether this call is the function's only use, and its options mean the same at the `def`."""
    callee, path, placement = task.fact.function, task.fact.site.path, task.fact.placement
    callable_ = call.get("python_callable")
    assert callee and callable_
    return (
        (callee.path, function.kind, function.mentioned) == (path, "function", 1)
        and (callable_.kind, callable_.constant) == ("name", function.name)
        and not (function.decorators or callee.bound or task.is_isolated or placement.looped)
        and function.parent in ("", placement.scope)
        and function.span < call.span
        and not (not function.parent and project.symbols.is_exported(path, function.name))
        and all(
            _is_the_same_at(project.files[path], function, placement.scope, argument.value)
            for argument in call.arguments
            if argument.keyword not in _FOR_THE_CALL
        )
    )


def _is_the_same_at(file: FileFacts, function: Definition, scope: str, expr: Expr) -> bool:
    if expr.kind == "constant":
        return True
    if expr.kind not in ("name", "call", "list", "dict") or (expr.kind == "call" and not expr.constant):
        return False
    if expr.constant and expr.kind != "dict":
        name = str(expr.constant).partition(".")[0]
        enclosing = scope
        while enclosing:
            if name in file.definitions[enclosing].names:
                return False
            enclosing = file.definitions[enclosing].parent
        variable = file.definitions.get(name)
        imports = [each for each in file.imports if (each.scope, each.local) == ("", name) and each.sole]
        bound = (
            imports[0].statement
            if imports
            else variable.span
            if variable and not variable.mentioned
            else None
        )
        if not (bound and bound < function.span) or (expr.kind == "call" and not imports):
            return False
    whole = expr.kind == "name" or bool(expr.parts)
    return whole and all(
        part.keyword != "?" and _is_the_same_at(file, function, scope, part.value) for part in expr.parts
    )

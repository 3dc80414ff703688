"""Reaching the code that builds DAGs or tasks but that importing its file does not run."""

import ast
from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from codemods.core.spans import Symbol
from codemods.read.python.module import Function, Module, Scope, parameters_of
from codemods.read.python.names import outside_name
from codemods.read.trace.code import Class, Closure, Frame, Invocation
from codemods.read.trace.containers import Entry
from codemods.read.trace.interpreter import Interpreter
from codemods.read.trace.pipeline.decorators import DAG, Decorated
from codemods.read.trace.run import Run
from codemods.read.trace.values import Opaque

Action = Callable[[Interpreter], object]

_BUILDING_KEYWORDS = {"task_id", "schedule_interval", "schedule", "default_args", "provide_context"}
_BUILDING_KEYWORDS |= {"python_callable", "trigger_rule", "task_concurrency"}
_BUILDING_NAMES = ("DAG", "dag", "Operator", "Sensor")


def orphans(globals_: Frame, seen: Run) -> Iterator[tuple[str, Action]]:
    """Actions that reach each building call, with the key of the definition that each starts in.

    `seen` tells what has been run and evaluated, and must be kept up to date between actions.
    """
    module = globals_.module
    for value in list(globals_.variables.values()):
        if _is_dag_function(value) and type(function := value.function) is Closure:
            is_unused = Symbol(module.path, function.scope.key) not in seen.ran
            if is_unused and function.frame.module is module:
                yield function.scope.key, partial(_call_dag_function, value)
    pending = [call for call in module.calls if call not in seen.evaluated and _builds(module, call)]
    for call in sorted(pending, key=lambda call: (call.lineno, call.col_offset)):
        scopes = [module.scope_of(call)]
        while scopes[-1].parent:
            scopes.append(scopes[-1].parent)
        for scope in reversed(scopes):
            symbol = Symbol(module.path, scope.key)
            if call not in seen.evaluated and isinstance(scope.node, Function) and symbol not in seen.ran:
                seen.ran.add(symbol)
                yield scope.key, partial(_call_blindly, scope, globals_)
        if call not in seen.evaluated:
            yield scopes[0].key, partial(_evaluate_alone, call, scopes[0], globals_)


def _builds(module: Module, call: ast.Call) -> bool:
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    for keyword in call.keywords:
        if keyword.arg in _BUILDING_KEYWORDS:
            return not name.startswith(("xcom_", "assert"))
    if name == "__init__":
        return "airflow" in module.text
    return name.endswith(_BUILDING_NAMES) and outside_name(module, call.func).startswith("airflow.")


def _is_dag_function(value: object) -> bool:
    return type(value) is Decorated and value.by.dotted == DAG


def _call_dag_function(function: Decorated, interpreter: Interpreter) -> None:
    interpreter.call(function, replace(function.decoration, arguments=[]))


def _blind_frame(interpreter: Interpreter, scope: Scope | None, globals_: Frame) -> Frame:
    """A frame in which imports are known, and no other local."""
    if scope is None or scope.parent is None:
        return globals_
    parent = _blind_frame(interpreter, scope.parent, globals_)
    if type(scope.node) is ast.ClassDef:
        return parent
    frame = interpreter.run.frame(globals_.module, scope, parent)
    frame.variables = {name: Opaque() for name in scope.bindings}
    interpreter.execute([statement for statement, owner in globals_.module.imports if owner is scope], frame)
    return frame


def _call_blindly(scope: Scope, globals_: Frame, interpreter: Interpreter) -> None:
    run, node = interpreter.run, scope.node
    assert isinstance(node, Function) and scope.parent
    outer = _blind_frame(interpreter, scope.parent, globals_)
    function = Closure(node, outer, {})
    keywords = run.table()
    keywords.entries = {
        each.arg: Entry(Opaque()) for each in parameters_of(node) if each is not node.args.kwarg
    }
    keywords.open = True
    arguments: list[object] = []
    holder = globals_.variables.get(getattr(scope.parent.node, "name", ""))
    method = holder.attributes.get(getattr(node, "name", "")) if type(holder) is Class else None
    is_own = type(method) is Closure and method.node is node
    if type(holder) is Class and method and is_own and method.kind != "staticmethod":
        function.holder = holder
        arguments = [holder if method.kind == "classmethod" else run.instance(holder)]
    # No code makes this call, so it is placed at the definition.
    at = ast.copy_location(ast.Constant(None), node)
    globals_.module.parents[at] = node
    result = interpreter.call(function, Invocation(arguments, keywords, False, outer, at))
    if _is_dag_function(result) and result.function is not None:
        _call_dag_function(result, interpreter)


def _evaluate_alone(call: ast.Call, scope: Scope, globals_: Frame, interpreter: Interpreter) -> None:
    result = interpreter.evaluate(call, _blind_frame(interpreter, scope, globals_))
    if type(result) is Decorated and result.function is None:
        _call_dag_function(replace(result, function=Opaque()), interpreter)

"""Tracing one file: its module-level code, then whatever builds DAGs or tasks and was never called."""

import ast
from collections.abc import Callable, Iterator

from codemods.facts.locate import Locator
from codemods.facts.module import Function, Module, Scope, parameters_of
from codemods.facts.names import outside_name
from codemods.facts.pipeline import Trace
from codemods.facts.trace.decorators import DAG, Decorated
from codemods.facts.trace.export import export
from codemods.facts.trace.interpreter import Interpreter
from codemods.facts.trace.run import LimitReached
from codemods.facts.trace.values import Class, Closure, Entry, Frame, Instance, Invocation, Opaque

_BUILDING_KEYWORDS = {"task_id", "schedule_interval", "schedule", "default_args", "provide_context"}
_BUILDING_KEYWORDS |= {"python_callable", "trigger_rule", "task_concurrency"}
_BUILDING_NAMES = ("DAG", "dag", "Operator", "Sensor", "__init__")


class Tracer:
    """Shares the imported modules between the files that it traces. No result depends on their order."""

    def __init__(self, locator: Locator, parse: Callable[[str], Module | None]) -> None:
        self.locator = locator
        self._parse = parse
        self._shared: dict[str, tuple[Frame | None, set[str]]] = {}  # with the files that each depends on
        self._builders: dict[str, Module] = {}  # modules that make DAGs or tasks, so cannot be shared
        self._loading: dict[str, Interpreter] = {}

    def load(self, path: str, importer: Interpreter) -> Frame | None:
        run = importer.run
        if path in run.modules or not path.endswith(".py"):
            return run.modules.get(path)
        run.depends_on.add(path)
        if path in self._loading:
            return self._loading[path].run.modules.get(path)
        if path not in self._shared and path not in self._builders:
            run.swap_changes()
            try:
                self._load_alone(path)
            finally:
                run.swap_changes()
        if path in self._builders:
            return importer.execute_module(self._builders[path])
        frame, depends_on = self._shared[path]
        run.depends_on |= depends_on
        return frame

    def _load_alone(self, path: str) -> None:
        module = self._parse(path)
        self._loading[path] = interpreter = Interpreter(self)
        run = interpreter.run
        try:
            finished = module is not None and _attempt(
                interpreter, lambda: interpreter.execute_module(module)
            )
        finally:
            del self._loading[path]
            run.swap_changes()
        if module and finished and (run.dags or run.tasks):
            self._builders[path] = module
        else:
            self._shared[path] = (run.modules[path] if finished else None, run.depends_on)

    def trace(self, module: Module) -> tuple[tuple[Trace, ...], set[str]]:
        """The traces of a file, and the other files that they depend on."""
        main = Interpreter(self)
        run = main.run
        _attempt(main, lambda: main.execute_module(module))
        frame = run.modules[module.path]
        traces, depends_on, evaluated = [export(run, None)], run.depends_on, run.evaluated
        run.swap_changes()
        for key, action in _orphans(module, frame, evaluated, run.ran):
            orphan = Interpreter(self)
            orphan.run.modules[module.path] = frame
            _attempt(orphan, lambda: action(orphan))  # noqa: B023
            if orphan.run.dags or orphan.run.tasks:
                traces.append(export(orphan.run, key))
            orphan.run.swap_changes()
            depends_on |= orphan.run.depends_on
            evaluated |= orphan.run.evaluated
            run.ran |= orphan.run.ran
        return tuple(traces), depends_on


def _attempt(interpreter: Interpreter, action: Callable[[], object]) -> bool:
    try:
        action()
    except (LimitReached, RecursionError):
        interpreter.run.complete = False
    return interpreter.run.complete


def _builds(module: Module, call: ast.Call) -> bool:
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    if name.startswith(("xcom_", "assert")):
        return False
    if any(keyword.arg in _BUILDING_KEYWORDS for keyword in call.keywords):
        return True
    if not name.endswith(_BUILDING_NAMES):
        return False
    return name == "__init__" or outside_name(module, call.func).startswith("airflow.")


def _orphans(
    module: Module, globals_: Frame, evaluated: set[ast.AST], ran: set[tuple[str, str]]
) -> Iterator[tuple[str, Callable[[Interpreter], object]]]:
    """Actions that reach each building call that has not been evaluated yet. Both sets grow meanwhile."""
    for value in list(globals_.variables.values()):
        if type(value) is Decorated and value.by.dotted == DAG and type(value.function) is Closure:
            key = (value.function.frame.module.path, value.function.scope.key)
            if key not in ran and key[0] == module.path:
                yield key[1], lambda it, value=value: it.call(value, value.decoration)  # type: ignore[misc]
    pending = [call for call in module.calls if call not in evaluated and _builds(module, call)]
    for call in sorted(pending, key=lambda call: (call.lineno, call.col_offset)):
        scopes = [module.scope_of(call)]
        while scopes[-1].parent:
            scopes.append(scopes[-1].parent)
        for scope in reversed(scopes):
            if (
                call not in evaluated
                and isinstance(scope.node, Function)
                and (module.path, scope.key) not in ran
            ):
                ran.add((module.path, scope.key))
                yield scope.key, lambda it, scope=scope: _call_blindly(it, scope, globals_)  # type: ignore[misc]
        if call not in evaluated:
            yield (
                scopes[0].key,
                lambda it, call=call, scope=scopes[0]: _evaluate_alone(it, call, scope, globals_),
            )  # type: ignore[misc]


def _blind_frame(interpreter: Interpreter, scope: Scope | None, globals_: Frame) -> Frame:
    """A frame in which imports and definitions are known, and no other local."""
    if scope is None or scope.parent is None:
        return globals_
    parent = _blind_frame(interpreter, scope.parent, globals_)
    if type(scope.node) is ast.ClassDef:
        return parent
    frame = Frame(interpreter.run, globals_.module, scope, parent)
    frame.variables = {name: Opaque() for name in scope.bindings}
    imports: list[ast.stmt] = [statement for statement, owner in globals_.module.imports if owner is scope]
    interpreter.execute(imports, frame)
    return frame


def _call_blindly(interpreter: Interpreter, scope: Scope, globals_: Frame) -> None:
    run, node = interpreter.run, scope.node
    assert isinstance(node, Function) and scope.parent
    outer = _blind_frame(interpreter, scope.parent, globals_)
    function = Closure(node, outer, {})
    keywords = run.table()
    keywords.entries = {
        each.arg: Entry(Opaque()) for each in parameters_of(node) if each is not node.args.kwarg
    }
    keywords.open = True
    arguments = []
    holder = globals_.variables.get(getattr(scope.parent.node, "name", ""))
    if type(holder) is Class and holder.node is scope.parent.node and not getattr(node, "decorator_list", ()):
        function.holder, arguments = holder, [Instance(run, (), holder)]
    at = node.body if isinstance(node, ast.Lambda) else ast.copy_location(ast.Constant(None), node)
    globals_.module.parents.setdefault(at, node)
    result = interpreter.call(function, Invocation(arguments, keywords, False, outer, at))
    if type(result) is Decorated and result.by.dotted == DAG and result.function is not None:
        interpreter.call(result, result.decoration)


def _evaluate_alone(interpreter: Interpreter, call: ast.Call, scope: Scope, globals_: Frame) -> None:
    frame = _blind_frame(interpreter, scope, globals_)
    result = interpreter.evaluate(call, frame)
    if type(result) is Decorated and result.function is None:
        interpreter.call(result._replace(function=Opaque()), result.decoration._replace(arguments=[]))

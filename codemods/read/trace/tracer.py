"""Tracing one file: its module-level code, then whatever builds DAGs or tasks and was never called."""

import ast
from collections.abc import Callable, Iterator
from functools import partial

from codemods.facts.pipeline import Trace
from codemods.read.python.effects import acts_on
from codemods.read.python.locate import Locator
from codemods.read.python.module import Module, imported_path
from codemods.read.trace.code import Frame
from codemods.read.trace.interpreter import Interpreter
from codemods.read.trace.orphans import Action, orphans
from codemods.read.trace.pipeline.export import export
from codemods.read.trace.run import LimitReached, Run


class Tracer:
    """Shares the imported modules between the files that it traces. No result depends on their order."""

    def __init__(self, locator: Locator, parse: Callable[[str], Module | None]) -> None:
        self.locator = locator
        self._parse = parse
        self._shared: dict[str, tuple[Frame | None, Run]] = {}
        # Modules that make DAGs or tasks, or change other modules, so cannot be shared.
        self._builders: dict[str, Module] = {}
        self._acting: dict[str, tuple[list[str], set[str]]] = {}
        self._imports: dict[str, tuple[bool, list[str]]] = {}
        self._loading: dict[str, Interpreter] = {}
        self._kept: list[Run] = []

    def release(self) -> None:
        """Let go of the imported modules. The tracer is of no use after this."""
        for run in self._kept:
            run.release()
        vars(self).clear()

    def load(self, path: str, importer: Interpreter) -> Frame | None:
        run = importer.run
        if path in run.modules or not path.endswith(".py"):
            return run.modules.get(path)
        if path in self._loading:
            run.depends_on.add(path)
            return self._loading[path].run.modules.get(path)
        if path not in self._shared and path not in self._builders:
            run.swap_changes()
            try:
                self._load_alone(path)
            finally:
                run.swap_changes()
        if path in self._builders:
            run.depends_on.add(path)
            return importer.execute_module(self._builders[path])
        frame, own = self._shared[path]
        if own not in run.imported:
            run.imported.update((own, *own.imported))
            run.depends_on |= {path, *own.depends_on}
        return frame

    def acting_on_import(self, importer: str, dotted: str) -> tuple[list[str], set[str]]:
        """The modules that an import runs and that may change others, and all that were looked at."""
        found = self.locator.find(importer, dotted)
        if not found:
            return [], set()
        if found[0] not in self._acting:
            reached, seen = [found[0]], {found[0]}
            for path in reached:
                reached += (new := [each for each in self._importing(path)[1] if each not in seen])
                seen.update(new)
            self._acting[found[0]] = [path for path in reversed(reached) if self._importing(path)[0]], seen
        return self._acting[found[0]]

    def _importing(self, path: str) -> tuple[bool, list[str]]:
        """Whether importing a module may change another of the project's, and which it imports."""
        if path not in self._imports:
            module = self._parse(path) if path.endswith(".py") else None
            own = {} if module is None else dict(self._own_imports(module))
            is_acting = bool(module and own and acts_on(module, own))
            self._imports[path] = (is_acting, [*dict.fromkeys(own.values())])
        return self._imports[path]

    def _own_imports(self, module: Module) -> Iterator[tuple[ast.alias, str]]:
        for statement, scope in module.imports:
            for alias in statement.names if scope is module.root else ():
                if found := self.locator.find(module.path, imported_path(statement, alias)):
                    yield alias, found[0]

    def _load_alone(self, path: str) -> None:
        module = self._parse(path)
        self._loading[path] = interpreter = Interpreter(self)
        run = interpreter.run
        self._kept.append(run)
        try:
            finished = module is not None and _attempt(interpreter, partial(_import, module))
        finally:
            del self._loading[path]
            run.swap_changes()
        is_acting = run.has_changed_imports and self._importing(path)[0]
        if module and finished and (run.dags or run.tasks or is_acting):
            self._builders[path] = module
        else:
            self._shared[path] = (run.modules[path] if finished else None, run)

    def trace(self, module: Module) -> tuple[list[Trace], set[str]]:
        """The traces of a file, and the other files that they depend on."""
        main = Interpreter(self)
        run, traces = main.run, []
        try:
            _attempt(main, partial(_import, module))
            if run.dags or run.tasks or not run.complete:
                traces.append(export(run, None))
        finally:
            run.swap_changes()
        frame = run.modules[module.path]
        for key, action in orphans(frame, run):
            orphan = Interpreter(self)
            orphan.run.modules[module.path] = frame
            try:
                _attempt(orphan, action)
                if orphan.run.dags or orphan.run.tasks:
                    traces.append(export(orphan.run, key))
            finally:
                orphan.run.swap_changes()
            run.depends_on |= orphan.run.depends_on
            run.evaluated |= orphan.run.evaluated
            run.ran |= orphan.run.ran
            orphan.run.release()
        depends_on = run.depends_on
        run.release()
        return traces, depends_on


def _import(module: Module, interpreter: Interpreter) -> None:
    interpreter.execute_module(module)


def _attempt(interpreter: Interpreter, action: Action) -> bool:
    try:
        action(interpreter)
    except (LimitReached, RecursionError):
        interpreter.run.complete = False
    return interpreter.run.complete

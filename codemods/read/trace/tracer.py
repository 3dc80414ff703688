"""Tracing one file: its module-level code, then whatever builds DAGs or tasks and was never called."""

from collections.abc import Callable
from functools import partial

from codemods.facts.inputs import Found, Outline
from codemods.facts.pipeline import Trace
from codemods.read.python.effects import acts_on
from codemods.read.python.locate import OUTSIDE, Locator, is_package
from codemods.read.python.module import Module, imported_path
from codemods.read.trace.code import Frame
from codemods.read.trace.consulted import Consulted, combined
from codemods.read.trace.interpreter import Interpreter
from codemods.read.trace.orphans import Action, orphans
from codemods.read.trace.pipeline.export import export
from codemods.read.trace.run import LimitReached, Run


class Tracer:
    """Shares the imported modules between the files that it traces. No result depends on their order."""

    def __init__(
        self,
        locator: Locator,
        parse: Callable[[str], Module | None],
        outlines: dict[str, Outline] | None = None,
    ) -> None:
        self._locator, self._parse = locator, parse
        self._outlines = {} if outlines is None else outlines
        self._shared: dict[str, tuple[Frame | None, Run]] = {}
        # Modules that make DAGs or tasks, change other modules or are entangled, so cannot be shared.
        self._builders: dict[str, tuple[Module, Run]] = {}
        self._acting: dict[str, tuple[list[str], set[str]]] = {}
        self._loading: dict[str, Run] = {}
        # Modules that use one another as they load, or use such a module. What they hold depends on which
        # comes first.
        self._entangled: set[str] = set()
        self._kept: list[Run] = []

    def release(self) -> None:
        """Let go of the imported modules. The tracer is of no use after this."""
        for run in self._kept:
            run.release()
        vars(self).clear()

    def find(self, importer: str, dotted: str, run: Run) -> Found:
        if dotted.partition(".")[0] in OUTSIDE:
            return None
        if dotted in (imports := self.outline(importer).imports):
            run.consulted.outlined.add(importer)
            return imports[dotted]
        run.consulted.found.add((importer, dotted, found := self._locator.find(importer, dotted)))
        return found

    def child(self, package: str, name: str, run: Run) -> str | None:
        if not is_package(package):
            return None
        run.consulted.children.add((package, name, found := self._locator.child(package, name)))
        return found

    def load(self, path: str, importer: Interpreter) -> Frame | None:
        run, consulted = importer.run, importer.run.consulted
        if path in run.modules or not path.endswith(".py"):
            return run.modules.get(path)
        consulted.loaded.add(path)
        if path not in self._shared and path not in self._builders and path not in self._loading:
            run.swap_changes()
            try:
                self._load_alone(path)
            finally:
                run.swap_changes()
        if self._loading and (path in self._loading or path in self._entangled):
            consulted.others.add((self._loading.get(path) or self._builders[path][1]).consulted)
            self._entangled.update(self._loading)
            raise LimitReached
        if path in self._builders:
            module, own = self._builders[path]
            consulted.others.add(own.consulted)
            return importer.execute_module(module)
        frame, own = self._shared[path]
        if own not in run.imported:
            run.imported.update((own, *own.imported))
            consulted.others.add(own.consulted)
        return frame

    def acting_on_import(self, importer: str, dotted: str, run: Run) -> list[str]:
        """The modules that an import runs and that may change others."""
        found = self.find(importer, dotted, run)
        if not found:
            return []
        if found[0] not in self._acting:
            reached, seen = [found[0]], {found[0]}
            for path in reached:
                reached += (new := [each for each in self.outline(path).modules if each not in seen])
                seen.update(new)
            self._acting[found[0]] = (
                [path for path in reversed(reached) if self.outline(path).is_acting],
                seen,
            )
        acting, looked_at = self._acting[found[0]]
        run.consulted.outlined |= looked_at
        return acting

    def outline(self, path: str, module: Module | None = None) -> Outline:
        """`module` spares parsing the file."""
        if path not in self._outlines:
            module = module or (self._parse(path) if path.endswith(".py") else None)
            self._outlines[path] = _outline(module, self._locator) if module else Outline()
        return self._outlines[path]

    def _load_alone(self, path: str) -> None:
        module = self._parse(path)
        interpreter = Interpreter(self)
        self._loading[path] = run = interpreter.run
        self._kept.append(run)
        try:
            finished = module is not None and _attempt(interpreter, partial(_import, module))
        finally:
            del self._loading[path]
            run.swap_changes()
        is_acting = run.has_changed_imports and self.outline(path).is_acting
        if module and (path in self._entangled or (finished and (run.dags or run.tasks or is_acting))):
            self._builders[path] = (module, run)
        else:
            self._shared[path] = (run.modules[path] if finished else None, run)

    def trace(self, module: Module) -> tuple[list[Trace], Consulted]:
        """The traces of a file, and what they asked about other files."""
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
            run.consulted.others.add(orphan.run.consulted)
            run.evaluated |= orphan.run.evaluated
            run.ran |= orphan.run.ran
            orphan.run.release()
        consulted = combined([run.consulted])
        run.release()
        return traces, consulted


def _outline(module: Module, locator: Locator) -> Outline:
    imports, own = {}, {}
    for statement, scope in module.imports:
        for alias in statement.names:
            if (dotted := imported_path(statement, alias)).partition(".")[0] not in OUTSIDE:
                imports[dotted] = found = locator.find(module.path, dotted)
                if found and scope is module.root:
                    own[alias] = found[0]
    return Outline(imports, tuple(dict.fromkeys(own.values())), bool(own) and acts_on(module, own))


def _import(module: Module, interpreter: Interpreter) -> None:
    interpreter.execute_module(module)


def _attempt(interpreter: Interpreter, action: Action) -> bool:
    try:
        action(interpreter)
    except (LimitReached, RecursionError):
        interpreter.run.complete = False
    return interpreter.run.complete

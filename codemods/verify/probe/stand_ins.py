"""Stand in for modules, calls, variables and connections that a DAG file needs as it is imported."""

from __future__ import annotations

import ast
import importlib.machinery
import inspect
import json
import linecache
import os
import sys
import threading
from collections.abc import Callable, Sequence
from types import FrameType, ModuleType
from typing import Any, TypedDict

from . import project, reads
from .placeholder import Placeholder, PlaceholderModule, placeholder, value_of

VARIABLE_MODULES = ("airflow.models.variable", "airflow.sdk.definitions.variable")
VARIABLE_SERVERS = (*VARIABLE_MODULES, "airflow.api_fastapi")  # They only pass a request on.
CONNECTION = "AIRFLOW_CONN_"


class Plan(TypedDict):
    named: dict[str, str]  # A module or a callable, and what that returns as JSON, or "".
    chosen: list[str]  # As the other side's `used` has them.
    for_any_missing: bool
    own_modules: list[str]  # Those that lie in the project, and so are not missing.


class StandIns:
    """It is also the finder and the loader of the modules concerned."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.used: set[str] = set()
        if plan["named"] or plan["chosen"] or plan["for_any_missing"]:
            self._install()

    def _install(self) -> None:
        for name in [name for name in sys.modules if self._replaces_module(name)]:
            del sys.modules[name]
        for module in list(sys.modules.values()):
            if type(module) is ModuleType:
                self._patch(module)
        sys.meta_path.insert(0, self)  # type: ignore[arg-type, unused-ignore]
        self._patch_environment()
        loads = json.loads
        json.loads = lambda s, **options: s if isinstance(s, Placeholder) else loads(s, **options)

    def _takes(self, label: str, asker: FrameType | None) -> bool:
        """Code that catches the failure has its own way on."""
        is_open = self._plan["for_any_missing"] and asker is not None and not _is_guarded(asker)
        if label in self._plan["chosen"] or label in self.used or is_open:
            self.used.add(label)
        return label in self.used

    def _replaces_module(self, name: str) -> bool:
        named = (each for each, value in self._plan["named"].items() if not value)
        chosen = (each[len("module ") :] for each in self._plan["chosen"] if each.startswith("module "))
        return any(f"{name}.".startswith(f"{each}.") for each in (*named, *chosen))

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> Any:
        within = isinstance(sys.modules.get(name.rpartition(".")[0]), PlaceholderModule)
        if not within and not self._replaces_module(name):
            finders = (each for each in sys.meta_path if each is not self and hasattr(each, "find_spec"))
            if spec := next(filter(None, (each.find_spec(name, path, target) for each in finders)), None):
                return self._patching(spec)
            holds_named = any(each.startswith(f"{name}.") for each in self._plan["named"])
            holds_named &= not name.startswith("airflow.")
            if not holds_named and not (
                self._may_be_missing(name) and self._takes(f"module {name}", _importer())
            ):
                return None
        if not within:
            self.used.add(f"module {name}")
        return importlib.machinery.ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def _may_be_missing(self, name: str) -> bool:
        """Not a part of Airflow or of the project, nor one that has gone from an installed package."""
        parent = sys.modules.get(name.rpartition(".")[0])
        if name.startswith("airflow.") and not name.startswith("airflow.providers."):
            return False
        is_namespace = parent is not None and (not getattr(parent, "__file__", None) or name.count(".") == 2)
        return name not in self._plan["own_modules"] and (parent is None or is_namespace)

    def create_module(self, spec: Any) -> ModuleType:
        return PlaceholderModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        self._patch(module)

    def _patching(self, spec: Any) -> Any:
        is_concerned = any(each.startswith(f"{spec.name}.") for each in self._plan["named"])
        if (is_concerned or spec.name in VARIABLE_MODULES) and hasattr(spec.loader, "get_source"):
            execute = spec.loader.exec_module

            def execute_and_patch(module: ModuleType) -> None:
                execute(module)
                self._patch(module)

            spec.loader.exec_module = execute_and_patch
        return spec

    def _patch(self, module: ModuleType) -> None:
        if module.__name__ in VARIABLE_MODULES:
            module.Variable.get = staticmethod(self._variable_getter(module.Variable.get))
        for dotted, value in self._plan["named"].items():
            if dotted.startswith(f"{module.__name__}."):
                self._patch_call(module, dotted, value)

    def _patch_call(self, module: ModuleType, dotted: str, value: str) -> None:
        """`module.name` is a function or a class, or else a method of the module's classes."""
        *owners, name = dotted[len(module.__name__) + 1 :].split(".")

        def call(*_arguments: Any, **_keywords: Any) -> Any:
            self.used.add(f"call {dotted}")
            return json.loads(value) if value else placeholder("stand_in", name)

        members = vars(module)
        classes = [each for each in members.values() if isinstance(each, type)]
        if owners:
            holders = [each for each in classes if [each.__name__] == owners and hasattr(each, name)]
        elif callable(original := members.get(name)) or isinstance(module, PlaceholderModule):
            # In place of a class, something that can also be derived from.
            stand_in = type("Class", (Placeholder,), {"__call__": call})(f"stand_in_{name}")
            setattr(module, name, stand_in)
            others = (getattr(each, "__dict__", {}) for each in list(sys.modules.values()))
            for namespace in (each for each in others if original and each.get(name) is original):
                namespace[name] = stand_in
            return
        else:
            holders = [each for each in classes if each.__module__ == module.__name__ and name in vars(each)]
        for holder in holders:
            is_property = inspect.isdatadescriptor(held := inspect.getattr_static(holder, name))
            is_property |= type(held).__name__ == "cached_property"
            setattr(holder, name, property(call) if is_property else staticmethod(call))

    def _variable_getter(self, get: Callable[..., Any]) -> Callable[..., Any]:
        def getter(key: str, *arguments: Any, **keywords: Any) -> Any:
            try:
                return get(key, *arguments, **keywords)
            except Exception as error:
                asker = sys._getframe(1)
                is_missing = isinstance(error, KeyError) or "VARIABLE_NOT_FOUND" in str(error)
                is_outermost = not str(asker.f_globals.get("__name__")).startswith(VARIABLE_SERVERS)
                if is_missing and is_outermost and self._takes(f"variable {key}", asker):
                    return value_of(key)
                raise

        return getter

    def _patch_environment(self) -> None:
        get = os._Environ.__getitem__

        def item(environment: Any, name: str) -> Any:
            try:
                return get(environment, name)
            except KeyError:
                asker = sys._getframe(1)
                asker = asker.f_back if asker.f_back and asker.f_globals is vars(reads) else asker
                if str(name).startswith(CONNECTION) and not project.runs_in(_past_lookups(asker)):
                    if self._takes(f"connection {name[len(CONNECTION) :].lower()}", _project_frame(asker)):
                        return _connection(name[len(CONNECTION) :].lower())
                elif asker.f_locals.get("default") is None and asker.f_code.co_name != "__contains__":
                    asker = _past_lookups(asker)
                    if project.runs_in(asker) and self._takes(f"environment variable {name}", asker):
                        return value_of(name)
                raise

        os._Environ.__getitem__ = item  # type: ignore[method-assign, assignment]


def _connection(name: str) -> str:
    fields = {field: placeholder("stand_in", name, field) for field in ("login", "password", "schema")}
    return json.dumps({"conn_type": "generic", "host": "stand-in.invalid", "port": 1, **fields})


def _past_lookups(frame: FrameType) -> FrameType:
    while frame.f_back and frame.f_code.co_name in ("get", "getenv") and not project.runs_in(frame):
        frame = frame.f_back
    return frame


def _project_frame(frame: FrameType | None) -> FrameType | None:
    """On Airflow 3 a connection is looked up on the API's thread, for the main one."""
    for current in (frame, sys._current_frames().get(threading.main_thread().ident or 0)):
        while current and not project.runs_in(current):
            current = current.f_back
        if current:
            return current
    return None


def _importer() -> FrameType | None:
    """The project's import statement that is being run, if it is one."""
    frame: FrameType | None = sys._getframe(2)
    while frame and frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame if project.runs_in(frame) else None


def _is_guarded(frame: FrameType) -> bool:
    tree = ast.parse("".join(linecache.getlines(frame.f_code.co_filename)))
    return any(
        node.body[0].lineno <= frame.f_lineno <= (node.body[-1].end_lineno or 0)
        and not all(isinstance(handler.body[-1], ast.Raise) for handler in node.handlers)
        for node in ast.walk(tree)
        if isinstance(node, ast.Try)
    )

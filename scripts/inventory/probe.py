"""Try imports on the Airflow that runs this file: `python probe.py REQUEST.json ANSWER.json`.

The request maps modules to names. The answer has an entry for each of those paths that imports, and for
those that Airflow's own deprecation tables add. Only the standard library is used.
"""

import functools
import importlib
import inspect
import json
import sys
import warnings
from pathlib import Path
from types import ModuleType
from typing import Any

warned: dict[str, str] = {}  # path -> message


def record_warning(
    message: object, category: object = None, *_arguments: object, **_keywords: object
) -> None:
    """Charge a warning to the module or lazy attribute that gives it, since each may warn only once."""
    if "deprecat" not in f"{message} {category}".lower() and "RemovedIn" not in str(category):
        return
    frame = sys._getframe(1)
    module, function = frame.f_globals.get("__name__"), frame.f_code.co_name
    if function == "<module>":
        warned[str(module)] = str(message)
    elif function == "__getattr__" and "self" not in frame.f_locals:
        warned[f"{module}.{frame.f_locals[frame.f_code.co_varnames[0]]}"] = str(message)
    elif function == "getattr_with_deprecation":
        warned[f"{frame.f_locals['module']}.{frame.f_locals['name']}"] = str(message)


def redirects(module: ModuleType) -> dict[str, str]:
    """The table that Airflow's `add_deprecated_classes` gave a module. The key `*` stands for any name."""
    getter = vars(module).get("__getattr__")
    return getter.args[0] if isinstance(getter, functools.partial) else {}


def missing_package(error: BaseException | None) -> str | None:
    """The optional package or provider whose absence, and nothing else, caused an error."""
    while error is not None:
        name = error.name or "" if isinstance(error, ModuleNotFoundError) else ""
        if name and (not name.startswith("airflow.") or name.startswith("airflow.providers.")):
            return name
        error = error.__cause__ or error.__context__
    return None


def definition(value: object) -> str | None:
    """Where a module, class or function says that it is defined, if it really is there."""
    if isinstance(value, ModuleType):
        return value.__name__
    if not (inspect.isclass(value) or inspect.isfunction(value)):
        return None
    module = sys.modules.get(value.__module__)
    is_there = module is not None and vars(module).get(value.__name__) is value
    return f"{value.__module__}.{value.__name__}" if is_there else None


def probe(request: dict[str, list[str]]) -> dict[str, dict[str, Any]]:
    answer: dict[str, dict[str, Any]] = {}
    modules = {}
    for path in request:
        try:
            modules[path] = importlib.import_module(path)
        except Exception as error:
            if missing_package(error):
                answer[path] = {"untried": True}
    for path, module in list(sys.modules.items()):
        if path.startswith("airflow.") and redirects(module):
            modules[path] = module
    answer |= {path: {"definition": path, "is_module": True} for path in modules}
    virtual = {path for path, module in modules.items() if module.__spec__ is None}
    values = []  # keeps ids unique
    for parent, module in modules.items():
        table, own_names = redirects(module), set(vars(module))
        for name in sorted({*request.get(parent, ()), *table} - {"*"}):
            path = f"{parent}.{name}"
            redirect = table.get(name, f"{table['*']}.{name}" if "*" in table else "").rstrip(".") or None
            try:
                values.append(value := getattr(module, name))
            except Exception as error:
                if missing_package(error):
                    answer[path] = {"untried": True, "redirect": redirect}
                elif name in table:
                    answer[path] = {"fails": True, "redirect": redirect}
                continue
            answer[path] = {
                "definition": definition(value),
                "is_module": isinstance(value, ModuleType),
                "identity": id(value),
                "redirect": None if name in own_names else redirect,
            }
    for path, entry in answer.items():
        entry["is_virtual"] = path in virtual and entry.get("definition") == path
        # Importing a path imports each of its parents first.
        parts = path.split(".")
        parents = (".".join(parts[:end]) for end in range(len(parts), 1, -1))
        entry["warning"] = next((warned[parent] for parent in parents if parent in warned), None)
    return answer


if __name__ == "__main__":
    warnings.warn = record_warning
    request_file, answer_file = map(Path, sys.argv[1:])
    answer_file.write_text(json.dumps(probe(json.loads(request_file.read_text()))))

"""Which of the project's files an import means."""

import os
import sys
from collections.abc import Iterable
from functools import lru_cache

_ON_THE_PATH = ("dags", "plugins", "config")  # Airflow adds these to sys.path
_SOURCE_FOLDERS = (*_ON_THE_PATH, "src", "include")
OUTSIDE = {"airflow", *sys.stdlib_module_names}


class Locator:
    """Repositories repeat module names, so each import is looked up from its own file's dags folder."""

    def __init__(self, root: str, files: Iterable[str]) -> None:
        self._root = root
        self._files = {file for file in files if file.endswith(".py")}
        self._folders: set[str] = set()
        for file in self._files:
            while len(file := os.path.dirname(file)) >= len(root) and file not in self._folders:
                self._folders.add(file)
        self._names = {os.path.basename(path).removesuffix(".py") for path in self._files | self._folders}
        self._homes: dict[tuple[str, str], list[str]] = {}
        self._search_paths: dict[str, list[str]] = {}
        self._found: dict[tuple[str, str], tuple[str, str] | None] = {}

    def find(self, importer: str, dotted: str) -> tuple[str, str] | None:
        """The deepest module on the path `dotted`, and the attributes that remain.

        A package without an `__init__.py` is given as its folder.
        """
        if dotted.partition(".")[0] in OUTSIDE:
            return None
        key = (importer.rpartition(os.sep)[0], dotted)
        if key not in self._found:
            self._found[key] = self._find(*key)
        return self._found[key]

    def child(self, package: str, name: str) -> str | None:
        """The submodule `name` of a package that `find` gave."""
        if not is_package(package):
            return None
        found = self._descend(package.removesuffix(os.sep + "__init__.py"), [name])
        return found[0] if found else None

    def _find(self, folder: str, dotted: str) -> tuple[str, str] | None:
        parts = dotted.lstrip(".").split(".")
        if level := len(dotted) - len(dotted.lstrip(".")):
            for _ in range(level - 1):
                folder = os.path.dirname(folder)
            return self._descend(folder, parts) or (self._package(folder), ".".join(parts))
        for path, rest in filter(
            None, (self._descend(base, parts) for base in self._holding(folder, parts[0]))
        ):
            # A bare folder that lacks the rest merely shares its name with an installed package.
            if path.endswith(".py") or not rest:
                return path, rest
        # A checkout is often deployed as a package, under a name of its own.
        for base in self._holding(folder, parts[1]) if len(parts) > 2 else ():
            match = self._descend(base, parts[1:])
            if match and match[0].endswith(".py") and match[1].count(".") == 0 and self._is_top(base):
                # Any package may have an `operators` or a `hooks`, so that name alone shows nothing.
                is_package = match[0].endswith("__init__.py")
                return None if is_package and match[1].endswith(("Operator", "Sensor", "Hook")) else match
        return None

    def _holding(self, folder: str, name: str) -> list[str]:
        """The folders on the search path that hold a module or package of this name."""
        if name not in self._names:
            return []
        if (folder, name) not in self._homes:
            self._homes[folder, name] = [
                base for base in self._search_path(folder) if self._descend(base, [name])
            ]
        return self._homes[folder, name]

    def _is_top(self, folder: str) -> bool:
        return self._root in (folder, os.path.dirname(folder))

    def _descend(self, base: str, parts: list[str]) -> tuple[str, str] | None:
        found = None
        for depth, part in enumerate(parts, 1):
            base = f"{base}{os.sep}{part}"
            if base + ".py" in self._files and not self._package(base).endswith(".py"):
                return base + ".py", ".".join(parts[depth:])
            if base not in self._folders:
                break
            found = self._package(base), ".".join(parts[depth:])
        return found

    def _package(self, folder: str) -> str:
        marker = f"{folder}{os.sep}__init__.py"
        return marker if marker in self._files else folder

    def _search_path(self, folder: str) -> list[str]:
        if folder not in self._search_paths:
            ancestors = [folder]
            while len(ancestors[-1]) > len(self._root):
                ancestors.append(os.path.dirname(ancestors[-1]))
            own = [each for each in ancestors if os.path.basename(each) in _ON_THE_PATH]
            near = ((each, *(os.path.join(each, name) for name in _SOURCE_FOLDERS)) for each in ancestors)
            beside = [folder for folders in near for folder in folders if folder in self._folders]
            # A package's own folder is not on sys.path unless it is one of Airflow's.
            beside.sort(key=lambda each: self._package(each) != each and each != self._root)
            self._search_paths[folder] = list(dict.fromkeys([*own, *beside, os.path.dirname(self._root)]))
        return self._search_paths[folder]


def is_package(path: str) -> bool:
    """Of what `find` gives."""
    return not path.endswith(".py") or path.endswith(os.sep + "__init__.py")


@lru_cache(maxsize=1)
def locator_of(root: str, files: tuple[str, ...]) -> Locator:
    """One for all stages of a run, since they look up much the same."""
    return Locator(root, files)

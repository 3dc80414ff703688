"""Where a project keeps its DAGs, its plugins and its importable code."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from pathlib import Path

from codemods.files.discover import ENVIRONMENT_MARKS
from codemods.files.gitignore import patterns

IGNORED_FOLDERS = {".git", ".hg", ".tox", ".mypy_cache", ".ruff_cache", "__pycache__", "node_modules"}
TEST_FOLDERS = {"test", "tests"}


def is_ignored(folder: Path) -> bool:
    return folder.name in IGNORED_FOLDERS or any((folder / mark).exists() for mark in ENVIRONMENT_MARKS)


def walk(root: Path) -> Iterator[tuple[Path, list[str], list[str]]]:
    for parent, folders, files in os.walk(root):
        folders[:] = sorted(name for name in folders if not is_ignored(Path(parent, name)))
        yield Path(parent), folders, files


@dataclass(frozen=True)
class Tree:
    """One side's code. `root` is absolute, and the other paths are relative to it."""

    root: Path
    selected: tuple[Path, ...] = (Path(),)
    import_paths: tuple[Path, ...] = ()
    excluded: tuple[str, ...] = ()  # Patterns as in .gitignore.

    def dags_folders(self) -> list[Path]:
        """For each selected path, the folders called `dags` around or within it, else its own folder."""
        named = list(self._folders_called_dags())
        folders = set()
        for path in self.selected:
            related = [folder for folder in named if _within(path, [folder]) or _within(folder, [path])]
            folders.update(related or [path if (self.root / path).is_dir() else path.parent])
        return sorted(folders)

    def selects(self, file: Path, dags_folder: Path) -> bool:
        if dags_folder.name != "dags" and TEST_FOLDERS.intersection(file.relative_to(dags_folder).parts):
            return False  # The folder is only a guess, and no site deploys its tests.
        return _within(file, self.selected) and not patterns(self.excluded).match_file(file)

    def location(self, dags_folder: Path) -> dict[str, str | list[str]]:
        """What the probe needs in order to import a file of this dags folder."""
        home = self.root / dags_folder.parent
        packages = takewhile(lambda folder: (folder / "__init__.py").exists(), (home, *home.parents))
        likely = [home, *(each.parent for each in packages), self.root, self.root / "src", self.root.parent]
        # Not the dags folder: on Airflow 3, triggers and plugins cannot import from it.
        import_paths = [self.root / path for path in self.import_paths]
        import_paths += (each for each in likely if each != self.root / dags_folder)
        folders = {"root": self.root, "dags": self.root / dags_folder, "plugins": home / "plugins"}
        paths = [str(path) for path in dict.fromkeys(import_paths)]
        return {**{name: str(folder) for name, folder in folders.items()}, "import_paths": paths}

    @cache  # noqa: B019
    def module_files(self) -> dict[str, Path]:
        """For each name that a file or folder outside any package could be imported by, the first such."""
        found: dict[str, Path] = {}
        for parent, _, files in walk(self.root):
            modules = [parent.relative_to(self.root) / name for name in files if name.endswith(".py")]
            for path in (*modules, *(folder for module in modules[:1] for folder in module.parents)):
                is_in_package = (
                    self.root / path.parent / "__init__.py"
                ).exists() and path.parent.name != "dags"
                if not (is_in_package and path.parent.parts) and "dags" not in path.parent.parts[:-1]:
                    found.setdefault(path.stem, path)
        return found

    def walk_deployed(self) -> Iterator[tuple[Path, list[str], list[str]]]:
        """`walk`, without the test folders that hold nothing selected."""
        on_the_way = {self.root / each for path in self.selected for each in (path, *path.parents)}
        for parent, folders, files in walk(self.root):
            folders[:] = [name for name in folders if name not in TEST_FOLDERS or parent / name in on_the_way]
            yield parent, folders, files

    def _folders_called_dags(self) -> Iterator[Path]:
        for parent, folders, _ in self.walk_deployed():
            if parent.name == "dags":
                folders.clear()
                yield parent.relative_to(self.root)


def _within(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)

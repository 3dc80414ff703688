"""From the paths on the command line to the projects behind them, each with its settings."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from codemods.core.settings import Settings
from codemods.files.discover import Tree, discover, excluding
from codemods.files.roots import SETTINGS_FILE, group_by_project, project_root
from codemods.settings import file

BASELINE_FILE = "airflow-codemods-baseline.jsonl"


class Workspace(NamedTuple):
    """The named files that share a project and a settings file."""

    tree: Tree
    settings: Settings
    home: str  # the folder of the settings file, or else the project's root
    baseline: str  # where its baseline is, or would be


def find_workspaces(paths: Iterable[str], options: Mapping[str, Any]) -> list[Workspace]:
    pending = group_by_project(paths)
    workspaces: list[Workspace] = []
    while pending:
        root = min(pending)
        tree = discover(root, pending.pop(root))
        found = list(_split(tree, options))
        nested = {each for workspace in found for each in workspace.tree.repositories}
        for repository in nested:
            pending.setdefault(repository, []).append(repository)
        # A folder that merely holds repositories is no project.
        workspaces += [
            workspace for workspace in found if workspace.tree.named or workspace.tree.problems or not nested
        ]
    return workspaces


def workspace_of_file(path: str, options: Mapping[str, Any]) -> Workspace:
    """For a file that need not exist."""
    tree = discover(str(project_root(Path(path))), [])
    tree = replace(tree, files=tuple(sorted({*tree.files, path})), named=frozenset([path]))
    return next(_split(tree, options))


def _split(tree: Tree, options: Mapping[str, Any]) -> Iterator[Workspace]:
    """Each file takes the nearest settings above it. The model always spans the whole project."""
    listed = set(tree.files)
    tables: dict[str, file.Table] = {}

    @cache
    def home_of(folder: str) -> str:
        path = os.path.join(folder, SETTINGS_FILE)
        if path in listed and (table := file.read_table(path)) is not None:
            tables[folder] = table
            return folder
        return home_of(os.path.dirname(folder)) if len(folder) > len(tree.root) else tree.root

    groups: dict[str, set[str]] = {}
    for path in tree.named:
        groups.setdefault(home_of(path.rpartition(os.sep)[0]), set()).add(path)
    for home, named in sorted((groups or {home_of(tree.root): set()}).items()):
        path = os.path.join(home, SETTINGS_FILE)
        settings, baseline = file.parse(path, tables.get(home, {}), tree.root)
        settings = file.overridden(settings, options)
        own = excluding(replace(tree, named=frozenset(named)), settings.exclude)
        yield Workspace(own, settings, home, baseline or os.path.join(home, BASELINE_FILE))
        tree = replace(tree, problems=(), repositories=(), outward_links=())  # told once

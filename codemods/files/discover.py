"""From the paths on the command line to the projects and files behind them."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct
from pathspec import GitIgnoreSpec

from codemods.findings import Problem

TEMPLATE_SUFFIXES = (
    *(".sql", ".hql", ".sh", ".bash", ".j2", ".jinja", ".jinja2", ".tpl", ".tmpl"),
    *(".html", ".json", ".yaml", ".yml", ".txt"),
)
_CONFIG_SUFFIXES = (".cfg", ".toml", ".env", ".in", ".ini", ".tf", ".tfvars", ".lock", ".airflowignore")
_CONFIG_PREFIXES = ("Dockerfile", "Containerfile", ".env", "Pipfile", "Makefile")
_KEPT_SUFFIXES = (".py", *TEMPLATE_SUFFIXES, *_CONFIG_SUFFIXES)
_SKIPPED_FOLDERS = {
    *(".git", ".hg", ".svn", ".tox", ".nox", ".venv", ".eggs", ".ipynb_checkpoints", ".terraform"),
    *(".mypy_cache", ".pytest_cache", ".ruff_cache", "__pycache__", "node_modules", "site-packages"),
}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_ROOT_MARKS = ("pyproject.toml", "setup.py", "airflow.cfg", ".astro")

_Ignores = tuple[tuple[int, GitIgnoreSpec], ...]  # the length of each folder's path, and its patterns


class Tree(Struct, frozen=True):
    """One project's files, as sorted absolute paths with links resolved."""

    root: str
    files: tuple[str, ...]  # Python, templates and configuration, named or not
    named: frozenset[str]  # those that the user asked about; only they are reported and rewritten
    problems: tuple[Problem, ...]


def project_root(path: Path) -> Path:
    """The repository around `path`, else the nearest folder that looks like a project."""
    folder = path if path.is_dir() else path.parent
    ancestors = [folder, *folder.parents]
    for marks in ((".git",), _ROOT_MARKS):
        for candidate in ancestors:
            if any((candidate / mark).exists() for mark in marks):
                return candidate
    for candidate in ancestors:
        if candidate.name in ("dags", "plugins"):
            return candidate.parent
    while (folder / "__init__.py").exists() and (folder.parent / "__init__.py").exists():
        folder = folder.parent
    return folder


def group_by_project(paths: Iterable[str]) -> dict[str, list[str]]:
    """The named paths under each project's root."""
    projects: dict[str, list[str]] = {}
    for path in sorted({os.path.realpath(path) for path in paths}):
        projects.setdefault(str(project_root(Path(path))), []).append(path)
    # A root that is only a guess joins the project that holds it.
    for root in sorted(projects, reverse=True):
        holder = next((other for other in projects if root.startswith(other + os.sep)), None)
        if holder and not os.path.exists(os.path.join(root, ".git")):
            projects[holder] += projects.pop(root)
    return projects


def discover(root: str, paths: list[str], exclude: tuple[str, ...]) -> Tree:
    """List a project. A named path is read even if .gitignore hides it, but not if it is excluded."""
    problems: list[Problem] = []
    excluded = GitIgnoreSpec.from_lines(exclude)
    start = len(root.rstrip(os.sep)) + 1
    files = set(_walk(root, (), problems))
    prefixes = tuple(path.rstrip(os.sep) + os.sep for path in paths if os.path.isdir(path))
    for prefix in prefixes:
        if not any(file.startswith(prefix) for file in files):
            files.update(_walk(prefix[:-1], (), problems))
    for path in paths:
        if os.path.isfile(path):
            files.add(path)
    if exclude:
        files = {file for file in files if not excluded.match_file(file[start:])}
    named = {file for file in files if file.startswith(prefixes)} | files.intersection(paths)
    unlisted = {problem for problem in problems if (problem.path + os.sep).startswith(prefixes)}
    return Tree(root, tuple(sorted(files)), frozenset(named), tuple(sorted(unlisted)))


def _walk(top: str, ignores: _Ignores, problems: list[Problem]) -> Iterator[str]:
    """Links are not followed: what they lead to is either listed anyway or outside the project."""
    pending = [(top, ignores)]
    while pending:
        folder, ignores = pending.pop()
        try:
            with os.scandir(folder) as scan:
                entries = {entry.name: entry for entry in scan}
            if ".gitignore" in entries:
                lines = Path(folder, ".gitignore").read_text("utf-8-sig", "replace").splitlines()
                ignores = (*ignores, (len(folder) + 1, _patterns(lines)))
        except OSError as error:
            problems.append(Problem(folder, f"cannot list: {error.strerror}"))
            continue
        if folder != top and not _ENVIRONMENT_MARKS.isdisjoint(entries):
            continue
        for name, entry in entries.items():
            if entry.is_dir(follow_symlinks=False):
                if name not in _SKIPPED_FOLDERS and not _ignored(entry.path + "/", ignores):
                    pending.append((entry.path, ignores))
            elif (
                (name.endswith(_KEPT_SUFFIXES) or name.startswith(_CONFIG_PREFIXES))
                and entry.is_file(follow_symlinks=False)
                and not _ignored(entry.path, ignores)
            ):
                yield entry.path


def _patterns(lines: list[str]) -> GitIgnoreSpec:
    """Like git, pass over a malformed pattern."""
    patterns = []
    for line in lines:
        try:
            patterns += GitIgnoreSpec.from_lines([line]).patterns
        except ValueError:
            continue
    return GitIgnoreSpec(patterns)


def _ignored(path: str, ignores: _Ignores) -> bool:
    for start, spec in reversed(ignores):
        verdict = spec.check_file(path[start:]).include
        if verdict is not None:
            return verdict
    return False

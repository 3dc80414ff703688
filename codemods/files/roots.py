"""Which project a path belongs to."""

import os
from collections.abc import Iterable
from pathlib import Path

SETTINGS_FILE = "pyproject.toml"

_ROOT_MARKS = (SETTINGS_FILE, "setup.py", "airflow.cfg", ".astro")
_CATCH_ALLS = ("~", "~/Desktop", "~/Documents", "~/Downloads", "/tmp", "/var/tmp")


def catch_all_folders() -> set[Path]:
    """Home and temporary folders and all above them. What lies there side by side is unrelated."""
    named = (*_CATCH_ALLS, *filter(None, map(os.environ.get, ("TMPDIR", "TEMP", "TMP"))))
    folders = (Path(os.path.realpath(os.path.expanduser(name))) for name in named)
    candidates = {each for folder in folders for each in (folder, *folder.parents)}
    # Some containers make the checkout their home.
    return {each for each in candidates if not (is_repository(each) and _has_settings(each))}


def project_root(path: Path) -> Path:
    """The repository around `path`, else the nearest folder that looks like a project."""
    folder = path if path.is_dir() else path.parent
    catch_alls = catch_all_folders()
    ancestors = [each for each in (folder, *folder.parents) if each not in catch_alls]
    for is_root in (is_repository, _has_settings, _has_mark):
        if root := next(filter(is_root, ancestors), None):
            return root
    for each in ancestors:
        if each.name in ("dags", "plugins"):
            return each.parent if each.parent in ancestors else each
    while folder.parent in ancestors and all(
        os.path.exists(f / "__init__.py") for f in (folder, folder.parent)
    ):
        folder = folder.parent
    return folder


def is_repository(folder: Path) -> bool:
    return os.path.exists(folder / ".git")


def _has_settings(folder: Path) -> bool:
    try:
        return b"[tool.airflow-codemods" in (folder / SETTINGS_FILE).read_bytes()
    except OSError:
        return False


def _has_mark(folder: Path) -> bool:
    return any(os.path.exists(folder / mark) for mark in _ROOT_MARKS)


def group_by_project(paths: Iterable[str]) -> dict[str, list[str]]:
    """The named paths under each project's root, with links resolved."""
    projects: dict[str, list[str]] = {}
    roots: dict[str, str] = {}
    for path in sorted({os.path.realpath(path) for path in paths}):
        folder = path if os.path.isdir(path) else os.path.dirname(path)
        if folder not in roots:
            roots[folder] = str(project_root(Path(folder)))
        projects.setdefault(roots[folder], []).append(path)
    # A root that is only a guess joins the project that holds it.
    catch_alls = catch_all_folders()
    holders = [root for root, named in projects.items() if root in named or Path(root) not in catch_alls]
    for root in sorted(projects, reverse=True):
        holder = next((other for other in holders if root.startswith(other + os.sep)), None)
        if holder and not is_repository(Path(root)):
            projects[holder] += projects.pop(root)
    return projects

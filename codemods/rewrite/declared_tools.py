"""Which formatter and which import sorter a project uses, and with which arguments."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from codemods.files.roots import catch_all_folders, is_repository

_HOOKS = ".pre-commit-config.yaml"
_HOOK_IDS = {"black-jupyter": "black", "ruff-format": "ruff format", "ruff-check": "ruff"}
_OWN_FILES = {"ruff.toml": "ruff", ".ruff.toml": "ruff", ".isort.cfg": "isort"}
_MAY_NAME_ONE = re.compile(
    r"pyproject\.toml|setup\.cfg|tox\.ini|Makefile|[jJ]ustfile|Pipfile|\.gitlab-ci\.yml"
    rf"|.*requirements.*\.(txt|in)|{re.escape(_HOOKS)}"
)
_SECTION = re.compile(r"^\[(?:tool[.:])?(black|isort|ruff)\b", re.MULTILINE)
_MENTION = re.compile(r"""(?:^|(?<=[\s"'@/]))(black|isort|ruff format|ruff)(?![\w.-])([^#;&|\n]*)""")


class Declared(NamedTuple):
    name: str  # black, isort, ruff or ruff format
    folder: Path  # where the project runs it
    arguments: tuple[str, ...] = ()


class _Evidence(NamedTuple):
    weakness: int  # 0 for a hook, 1 for settings, 2 for a mention
    tool: Declared


def formatter_for(folder: Path) -> Declared | None:
    """The likeliest one. Ruff that is not said to format comes after black."""
    return _likeliest(folder, ("ruff format", "black"), "ruff")


def sorter_for(folder: Path) -> Declared | None:
    return _likeliest(folder, ("isort",), "ruff")


def _likeliest(folder: Path, names: tuple[str, ...], fallback: str) -> Declared | None:
    def rank(each: _Evidence) -> float:
        return 1.5 + (each.weakness > 1) if each.tool.name == fallback else each.weakness

    found = sorted((each for each in _around(folder) if each.tool.name in (*names, fallback)), key=rank)
    if not found:
        return None
    same = [each.tool for each in found if each.tool.name == found[0].tool.name]
    return next((each for each in same if each.arguments), same[0])


@cache
def _around(folder: Path) -> tuple[_Evidence, ...]:
    """That of a folder and of those above it in its repository, the nearest first."""
    is_top = is_repository(folder) or folder.parent in _catch_alls() or folder.parent == folder
    found: list[_Evidence] = []
    with suppress(OSError):
        for file in (*sorted(folder.iterdir()), *sorted(folder.glob(".github/workflows/*.y*ml"))):
            if file.name in _OWN_FILES:
                found.append(_Evidence(1, Declared(_OWN_FILES[file.name], folder)))
            elif (file.parent != folder or _MAY_NAME_ONE.fullmatch(file.name)) and file.is_file():
                found += _in_file(file, folder)
    return (*found, *(() if is_top else _around(folder.parent)))


_catch_alls = cache(catch_all_folders)


def _in_file(file: Path, folder: Path) -> Iterator[_Evidence]:
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    if file.name == _HOOKS:
        yield from (_Evidence(0, each) for each in _hooks(text, folder))
    yield from (_Evidence(1, Declared(name, folder)) for name in _SECTION.findall(text))
    for line in text.splitlines():
        mention = _MENTION.search(line.partition("#")[0])
        if mention and "profile" not in line[: mention.start()]:  # isort has one called black
            words = tuple(word.strip("\"',") for word in mention[2].split())
            is_command = any(re.match(r"--?\w", word) for word in words)
            yield _Evidence(2, Declared(mention[1], folder, words * is_command))


def _hooks(text: str, folder: Path) -> Iterator[Declared]:
    import yaml

    with suppress(yaml.YAMLError, LookupError, TypeError, AttributeError):  # pre-commit reports those
        for repo in yaml.load(text, yaml.BaseLoader)["repos"]:
            for hook in repo["hooks"]:
                name = _HOOK_IDS.get(hook["id"], hook["id"])
                yield Declared(name, folder, tuple(map(str, hook.get("args", ()))))

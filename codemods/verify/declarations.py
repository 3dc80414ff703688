"""Read what a project says it runs on: its requirements, its locked versions and its Python."""

import ast
import configparser
import contextlib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from codemods.read.configuration.locks import LOCKS
from codemods.read.configuration.pins import as_specifier
from codemods.read.python import parsing
from codemods.verify.errors import VerifyError
from codemods.verify.layout import Tree

COMMENT_OR_HASH = re.compile(r"(^|\s)(#|--hash\b).*")
OPTION = re.compile(r"(-[rce]|--requirement|--constraint|--editable)[\s=]*(.+)")
INDEX_OPTIONS = ("-i", "--index-url", "--extra-index-url", "-f", "--find-links", "--trusted-host")
REQUIREMENTS_FILE = re.compile(r".*(requirements|constraints).*\.(txt|in)")
OTHER_FILES = ("pyproject.toml", "Pipfile", "setup.py", "setup.cfg", *LOCKS)
NOT_FOR_THE_SITE = re.compile(r"(^|[_.-])(test\w*|dev\w*|docs?|lint|ci|local|build|tooling|uninstall)[_.-]")
PYTHON_IN_TEXT = re.compile(
    r"^(?:FROM|ARG)\s.*?(?:python[:-]?|PY(?:THON)?_VERSION=\W?)(3\.\d+)|^(3\.\d+)[\d.]*$", re.MULTILINE
)


@dataclass
class Declared:
    files: list[Path] = field(default_factory=list)
    direct: list[Requirement] = field(default_factory=list)
    locked: dict[str, str] = field(default_factory=dict)  # Versions from lock and constraints files.
    other_lines: list[str] = field(default_factory=list)  # For uv to read: indexes, bare URLs and archives.
    folders: list[Path] = field(default_factory=list)  # Packages that it installs from its own source.
    python: str = ""  # A specifier.

    def overridden_by(self, other: "Declared") -> "Declared":
        settled = {name_of(each) for each in other.direct if each.specifier or each.url}
        return Declared(
            [*self.files, *other.files],
            [*(each for each in self.direct if name_of(each) not in settled), *other.direct],
            self.locked | other.locked,
            [*self.other_lines, *other.other_lines],
            [*self.folders, *other.folders],
            other.python or self.python,
        )


def name_of(requirement: Requirement) -> str:
    return canonicalize_name(requirement.name)


def exact_version(requirement: Requirement) -> str | None:
    exact = (each.version for each in requirement.specifier if each.operator in ("==", "==="))
    return next((version for version in exact if "*" not in version), None)


def parse(line: str) -> Requirement | None:
    try:
        return Requirement(line)
    except InvalidRequirement:
        return None


def find(tree: Tree) -> Declared:
    """What the folders from the DAGs up to the root declare. Failing that, any file that asks for Airflow."""
    around = [tree.root / each for dags in tree.dags_folders() for each in (dags, *dags.parents)]
    everywhere = [parent / name for parent, _, names in tree.walk_deployed() for name in sorted(names)]
    declaring = list(filter(_is_declaring, everywhere))
    near = [file for file in declaring if _folder_served(file) in around]
    declared = read(file for file in near if not NOT_FOR_THE_SITE.search(file.name))
    if not declared.direct:
        with_airflow = (
            file for file in (*near, *declaring) if b"apache-airflow" in file.read_bytes().lower()
        )
        declared = declared.overridden_by(read(next(([file] for file in with_airflow), [])))
    stating = (file for file in everywhere if file.name in (".python-version", "Dockerfile"))
    for file in sorted((file for file in stating if file.parent in around), key=lambda file: file.name):
        if match := PYTHON_IN_TEXT.search(file.read_text(errors="replace")):
            declared.python = f"=={match[1] or match[2]}.*"
    return declared


def _is_declaring(file: Path) -> bool:
    in_folder = file.parent.name == "requirements" and file.suffix in (".txt", ".in")
    return in_folder or file.name in OTHER_FILES or bool(REQUIREMENTS_FILE.fullmatch(file.name))


def _folder_served(file: Path) -> Path:
    return file.parent.parent if file.parent.name == "requirements" else file.parent


def read(files: Iterable[Path]) -> Declared:
    declared = Declared()
    for file in files:
        before = len(declared.direct), len(declared.locked)
        try:
            _read_file(file, declared)
        except (OSError, ValueError, SyntaxError, configparser.Error) as error:
            raise VerifyError(f"cannot read {file}: {error}") from error
        if before != (len(declared.direct), len(declared.locked)):
            declared.files.append(file)
    return declared


def _read_file(file: Path, declared: Declared) -> None:
    text = file.read_text(encoding="utf-8-sig")
    lines: Iterable[str] = ()
    if file.name == "Pipfile.lock":
        sections = msgspec.json.decode(text)
        packages = {**sections.get("develop", {}), **sections.get("default", {})}
        _lock(declared, (name + each.get("version", "") for name, each in packages.items()))
    elif file.suffix == ".lock":
        packages = msgspec.toml.decode(text).get("package", [])
        _lock(declared, (f"{each['name']}=={each['version']}" for each in packages if "version" in each))
    elif file.suffix.lower() == ".toml" or file.name == "Pipfile":
        lines = _from_toml(msgspec.toml.decode(text), declared)
    elif file.name == "setup.cfg":
        (parser := configparser.RawConfigParser(strict=False)).read_string(text)
        lines = parser.get("options", "install_requires", fallback="").splitlines()
    elif file.name == "setup.py":
        lines = _from_setup_py(text)
    elif "constraints" in file.name or (file.suffix == ".txt" and file.with_suffix(".in").exists()):
        _lock(declared, _requirement_lines(file, Declared()))
        if file.with_suffix(".in").exists() and "constraints" not in file.name:
            lines = _requirement_lines(file.with_suffix(".in"), declared)
    else:
        lines = _requirement_lines(file, declared)
    for requirement in filter(None, map(parse, lines)):
        if requirement not in declared.direct:
            declared.direct.append(requirement)


def _lock(declared: Declared, lines: Iterable[str]) -> None:
    for requirement in filter(None, map(parse, lines)):
        if version := exact_version(requirement):
            declared.locked[name_of(requirement)] = version


def _requirement_lines(file: Path, declared: Declared, including: tuple[Path, ...] = ()) -> Iterator[str]:
    if file.resolve() in including:
        return
    for written in file.read_text(encoding="utf-8-sig").replace("\\\n", " ").splitlines():
        line = COMMENT_OR_HASH.sub("", written).strip()
        option, value = match.groups() if (match := OPTION.fullmatch(line)) else ("", line)
        local = file.parent / re.sub(r"\[.*\]$", "", value.strip("\"'"))
        if option in ("-r", "--requirement"):
            yield from _requirement_lines(local, declared, (*including, file.resolve()))
        elif option in ("-c", "--constraint"):
            if local.is_file():  # Airflow's own, at a URL, are the versions of its day, which are known.
                _lock(declared, _requirement_lines(local, Declared(), (*including, file.resolve())))
        elif parse(value):
            yield value
        elif egg := re.fullmatch(r"(\S+)#egg=([\w.-]+)", value):
            yield f"{egg[2]} @ {egg[1]}"
        elif value.startswith(INDEX_OPTIONS) or "://" in value:
            declared.other_lines.append(value)
        elif value and local.is_dir():
            declared.folders.append(local.resolve())
        elif value and local.is_file():
            declared.other_lines.append(str(local.resolve()))


def _from_toml(document: Mapping[str, Any], declared: Declared) -> list[str]:
    """Where the main dependencies do not name Airflow, the first group that does is added."""
    project, poetry = document.get("project", {}), document.get("tool", {}).get("poetry", {})
    named = {**poetry.get("dependencies", {}), **document.get("packages", {})}
    python = named.pop("python", None) or document.get("requires", {}).get("python_version", "") + ".*"
    declared.python = project.get("requires-python") or as_specifier(python.lstrip(".*")) or declared.python
    main = [*project.get("dependencies", []), *_from_tables(named)]
    tables = [document.get("dev-packages", {}), poetry.get("dev-dependencies", {})]
    tables += (group.get("dependencies", {}) for group in poetry.get("group", {}).values())
    lists = [
        *project.get("optional-dependencies", {}).values(),
        *document.get("dependency-groups", {}).values(),
    ]
    for group in ([], *(list(_from_tables(table)) for table in tables), *lists):
        lines = [*main, *(line for line in group if isinstance(line, str))]
        if any(name_of(each) == "apache-airflow" for each in filter(None, map(parse, lines))):
            return lines
    return main


def _from_tables(named: Mapping[str, Any]) -> Iterator[str]:
    """As Poetry and Pipenv write them."""
    for name, given in named.items():
        table = {"version": given} if isinstance(given, str) else given
        for each in table if isinstance(table, list) else [table]:
            extras = f"[{','.join(each['extras'])}]" if each.get("extras") else ""
            revision = next((f"@{each[key]}" for key in ("rev", "ref", "tag", "branch") if key in each), "")
            if "git" in each:
                yield f"{name}{extras} @ git+{each['git']}{revision}"
            elif "path" not in each and not each.get("optional"):
                line = name + extras + as_specifier(each.get("version", "*"))
                yield line if parse(line) else name + extras


def _from_setup_py(text: str) -> Iterator[str]:
    for node in ast.walk(parsing.parse(text)):
        if isinstance(node, ast.keyword) and node.arg == "install_requires":
            with contextlib.suppress(ValueError):  # Anything but a literal reads one of the other files.
                yield from ast.literal_eval(node.value)

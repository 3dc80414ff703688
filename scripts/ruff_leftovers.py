"""Measure what `fix` leaves unreported in real repositories.

    python scripts/ruff_leftovers.py REPOSITORY...

Each repository is copied and fixed. Then everything that ruff's AIR3 rules still find, and every import of
Airflow core that fails on the newest Airflow, must have a finding of ours in the same statement. None of
the repositories' code is run. Exits 1 if something has none.
"""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from codemods.airflow import TARGETS
from codemods.verify.environments import airflow_python

TARGET = TARGETS[-1]
RUFF = (
    "ruff",
    "check",
    "--isolated",
    "--no-cache",
    "--preview",
    "--select",
    "AIR3",
    "--output-format",
    "json",
)
MISSED = "with no finding of ours"
EMPTY_PLUGIN_ATTRIBUTE = re.compile(rb"\s+(executors|hooks|operators|sensors)\b[^=]*= \[\]")
TRY_IMPORTS = """
import json, sys
failing = []
for statement in json.load(sys.stdin):
    try:
        exec(statement, {})
    except Exception:
        failing.append(statement)
print(json.dumps(failing))
"""


class Leftover(NamedTuple):
    path: Path
    line: int
    what: str
    name: str = ""  # that an import binds: a finding at a use of it counts too


def output_of(module: str, *arguments: str | Path) -> str:
    result = subprocess.run([sys.executable, "-m", module, *arguments], capture_output=True, text=True)
    if not result.stdout:
        raise SystemExit(f"{module} failed: {result.stderr}")
    return result.stdout


def parse(path: Path) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(path.read_bytes())
    except (SyntaxError, ValueError, OSError):
        return ast.Module([], [])  # `fix` reports such a file as a problem


def ruff_findings(folder: Path) -> list[Leftover]:
    return [
        Leftover(Path(each["filename"]), each["location"]["row"], f"{each['code']} {each['message']}")
        for each in json.loads(output_of(*RUFF, folder))
        if str(each["code"]).startswith("AIR")
    ]


def core_imports(folder: Path) -> Iterator[Leftover]:
    for path in folder.rglob("*.py"):
        for node in ast.walk(parse(path)):
            if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
                module = getattr(node, "module", None)
                for alias in node.names:
                    dotted = f"{module}.{alias.name}" if module else alias.name
                    if f"{dotted}.".startswith("airflow.") and not dotted.startswith("airflow.providers."):
                        statement = f"from {module} import {alias.name}" if module else f"import {dotted}"
                        yield Leftover(path, node.lineno, statement, alias.asname or alias.name.split(".")[0])


def failing(imports: list[Leftover], home: Path) -> list[Leftover]:
    answer = subprocess.run(
        [airflow_python(TARGET), "-c", TRY_IMPORTS],
        input=json.dumps(sorted({each.what for each in imports})),
        env={**os.environ, "AIRFLOW_HOME": str(home)},
        capture_output=True,
        text=True,
        check=True,
    )
    statements = set(json.loads(answer.stdout.splitlines()[-1]))
    return [each for each in imports if each.what in statements]


def related_lines(leftover: Leftover) -> set[int]:
    """The lines of its statement, without the body, and those that use the name or import its names."""
    nodes = list(ast.walk(parse(leftover.path)))
    lines = {leftover.line}
    for statement in (node for node in nodes if isinstance(node, ast.stmt)):
        body = getattr(statement, "body", None)
        first = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
        own = range(first, body[0].lineno if body else (statement.end_lineno or first) + 1)
        if leftover.line in own:
            lines.update(own)
    lines.update(node.lineno for node in nodes if isinstance(node, ast.Name) and node.id == leftover.name)
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and any(f"{each.name}`" in leftover.what for each in node.names):
            lines.add(node.lineno)
    return lines


def fix_and_check(folder: Path) -> dict[str, Any]:
    options = ("--no-cache", "--jobs", "1", "--target", TARGET, "--format", "json", folder)
    output_of("codemods", "fix", *options)
    return dict(json.loads(output_of("codemods", "check", *options)))


def verdict(leftover: Leftover, reported: dict[Path, set[int]], unreadable: set[Path]) -> str:
    if leftover.path in unreadable:
        return "in a file that we report as unreadable"
    if not related_lines(leftover).isdisjoint(reported.get(leftover.path, ())):
        return "also a finding of ours"
    if EMPTY_PLUGIN_ATTRIBUTE.match(leftover.path.read_bytes().splitlines()[leftover.line - 1]):
        return "false alarms: a plugin attribute that is an empty list"
    return MISSED


def show(title: str, verdicts: list[tuple[Leftover, str]], scratch: Path) -> None:
    print(f"{len(verdicts)} {title} remain after fix")
    for kind, count in Counter(kind for _, kind in verdicts).most_common():
        print(f"  {count} {kind}")
    for each in sorted(each for each, kind in verdicts if kind == MISSED):
        print(f"    {each.path.relative_to(scratch)}:{each.line}: {each.what}")


def main(repositories: list[str]) -> int:
    reported: dict[Path, set[int]] = defaultdict(set)
    unreadable: set[Path] = set()
    from_ruff: list[Leftover] = []
    imports: list[Leftover] = []
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        for repository in map(Path, repositories):
            copy = scratch / repository.resolve().name
            shutil.copytree(repository, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
            (copy / ".git").mkdir()  # marks the project's root
            report = fix_and_check(copy)
            for each in report["findings"]:
                reported[Path(each["path"]).resolve()].add(each["line"])
            unreadable.update(Path(each["path"]).resolve() for each in report["errors"])
            from_ruff += ruff_findings(copy)
            imports += core_imports(copy)
        groups = {"ruff findings": from_ruff, "failing imports": failing(imports, scratch)}
        has_missed = False
        for title, leftovers in groups.items():
            verdicts = [(each, verdict(each, reported, unreadable)) for each in leftovers]
            show(title, verdicts, scratch)
            has_missed |= any(kind == MISSED for _, kind in verdicts)
    return int(has_missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)

"""What `fix` does to the code as it was, which is the measure of what changes on purpose."""

import re
import subprocess
import sys
from collections.abc import Mapping, Set
from pathlib import Path
from typing import Any

import msgspec

from codemods.core.settings import Settings
from codemods.settings.arguments import as_arguments
from codemods.verify.errors import VerifyError


class Reported(msgspec.Struct, frozen=True):
    """A finding of `fix`. It points into the migrated file."""

    path: str
    line: int
    rule: str
    severity: str
    message: str
    fixable: bool
    dags: tuple[str, ...]
    differs: str = ""

    def names(self, name: str) -> bool:
        return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self.message))


class _Output(msgspec.Struct):
    findings: list[Reported]


class Migration(msgspec.Struct, frozen=True):
    root: Path  # The code as `fix` left it.
    settings: Settings
    findings: list[Reported]
    complaint: str = ""  # About any file that it could not handle.

    def line_of(self, finding: Reported) -> str:
        lines = (self.root / finding.path).read_text(encoding="utf-8", errors="replace").split("\n")
        return "".join(lines[finding.line - 1 : finding.line])

    def about(self, dag_id: str, sources: Set[str], all_dag_ids: Set[str]) -> list[Reported]:
        """Those that name the DAG, or lie in a file that it imports and name no other DAG."""
        return [
            each
            for each in self.findings
            if dag_id in each.dags
            or (each.path in sources and not (each.dags and set(each.dags) <= all_dag_ids))
        ]


def migrate(copy: Path, settings: Settings, options: Mapping[str, Any]) -> Migration:
    """Run `fix` on the copy."""
    arguments = ["--no-cache", "--format=json", *as_arguments(options)]
    # Isolated, so that no module of the project takes the place of one of ours.
    command = [sys.executable, "-c", "import sys; del sys.path[0]; from codemods.cli import main; main()"]
    (copy / ".git").mkdir()  # Marks the project's root, wherever the temporary folder lies.
    result = subprocess.run([*command, "fix", *arguments, "."], cwd=copy, capture_output=True, text=True)
    (copy / ".git").rmdir()
    if not result.stdout:
        raise VerifyError(f"fix failed on the temporary copy:\n{result.stderr.strip()}")
    return read_migration(copy, settings, result.stdout, result.stderr.strip() * (result.returncode > 1))


def read_migration(root: Path, settings: Settings, output: str, complaint: str = "") -> Migration:
    return Migration(root, settings, msgspec.json.decode(output, type=_Output).findings, complaint)

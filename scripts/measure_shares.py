"""Measure how much of real repositories the branch, params and teardown rules rewrite.

Each checkout is copied and fixed. Sites are counted before and after by a search of the text that shares
no code with the tool, so a site that the tool never sees counts as not rewritten. Tests are left out.
`params` leaves out prose and the lines that only log the conf. `conf lines` is the plain count.
"""

import ast
import csv
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import click

Finding = dict[str, Any]

PATTERNS = {
    "branch": re.compile(r"\bBranchPythonOperator\("),
    "params": re.compile(r"""dag_run(?:["'][\])])?\.conf\b(?!: )"""),  # not the label of a log message
}
SUFFIXES = {".py", ".sql", ".sh", ".yaml", ".yml", ".j2"}
TEST_FILE = re.compile(r"(^|/)(tests?/|test_[^/]*$|conftest\.py$)|_test\.py$")
COMMENT_LINE = re.compile(r"^\s*#.*", re.MULTILINE)
# A line that hands the whole conf to a logger, and reads no key of it, needs no rewrite.
ONLY_LOGS = re.compile(
    r"^\s*(?:[\w.]*(?:print|\.(?:debug|info|warning|error)))\((?!.*\.conf\s*(?:\[|\.get)).*", re.MULTILINE
)
JINJA_READ = re.compile(r"\{[{%]|[}%]\}|\.conf(?:\[|\.get\()")
# Task ids, keys and places, which would keep one reason from being counted as one.
PARTICULARS = re.compile(r"'[^']*'|\S*[\w…][_.:…][\w…]\S*(?<![.,])|\d+")


class Label(NamedTuple):
    """A row of the labels file."""

    repo: str
    path: str
    line: str
    task_id: str
    label: str
    creator_task_id: str
    note: str

    @property
    def is_to_convert(self) -> bool:
        return self.label == "cleanup_paired" and self.note != "already_teardown"

    @property
    def must_stay(self) -> bool:
        return self.label == "not_cleanup" or self.note == "runs_before_creator"


def not_reads(path: Path, text: str) -> list[str]:
    """The lines that only log the conf, and the prose in docstrings and messages."""
    logs = ONLY_LOGS.findall(text)
    try:
        nodes = ast.walk(ast.parse(path.read_bytes())) if path.suffix == ".py" else ()
    except SyntaxError:
        return logs
    strings = (each.value for each in nodes if isinstance(each, ast.Constant) and isinstance(each.value, str))
    prose = (each for each in strings if not JINJA_READ.search(each))
    return [*logs, *(each for each in prose if not any(each in line for line in logs))]


def count_sites(folder: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for path in folder.rglob("*"):
        is_source = path.suffix in SUFFIXES and path.is_file()
        if is_source and not TEST_FILE.search(path.relative_to(folder).as_posix()):
            text = COMMENT_LINE.sub("", path.read_text(errors="replace"))
            counts["conf lines"] += len(PATTERNS["params"].findall(text))
            counts["params"] -= sum(len(PATTERNS["params"].findall(each)) for each in not_reads(path, text))
            counts.update({rule: len(pattern.findall(text)) for rule, pattern in PATTERNS.items()})
    return counts


def run_tool(command: str, folder: Path) -> list[Finding]:
    arguments = [sys.executable, "-m", "codemods", command, ".", "--no-cache", "--format", "json"]
    arguments.append("--catchup-by-default")
    result = subprocess.run(arguments, cwd=folder, capture_output=True, text=True, check=False)
    if not result.stdout:
        raise click.ClickException(f"{folder.name}: {result.stderr}")
    findings: list[Finding] = json.loads(result.stdout)["findings"]
    return findings


def fix_a_copy(checkout: Path) -> tuple[list[Finding], Counter[str]]:
    """What `check` reports, and the sites that `fix` leaves."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, checkout.name)
        shutil.copytree(checkout, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        (copy / ".git").mkdir()
        findings = run_tool("check", copy)
        run_tool("fix", copy)
        return findings, count_sites(copy)


def findings_about(label: Label, checkout: Path, findings: list[Finding]) -> Iterator[Finding]:
    """A finding is at the call that makes a task, so a label on a decorator is matched by the task's name."""
    line = (checkout / label.path).read_text(errors="replace").splitlines()[int(label.line) - 1]
    named = re.compile(rf"(?:The cleanup )?(?:\S*\.)?{re.escape(label.task_id)}(?:__\d+)? ")
    for finding in (each for each in findings if each["rule"] == "teardown"):
        is_there = (finding["path"], finding["line"]) == (label.path, int(label.line))
        if is_there or (line.lstrip().startswith("@") and named.match(finding["message"])):
            yield finding


def cleanup_share(labels: list[Label], checkout: Path, findings: list[Finding]) -> tuple[int, int]:
    """How many cleanups become teardowns, and of how many. Names each task that should not have."""
    converted = 0
    for label in labels:
        fixed = [finding["fixable"] for finding in findings_about(label, checkout, findings)]
        converted += label.is_to_convert and bool(fixed) and all(fixed)
        if label.must_stay and any(fixed):
            click.echo(f"WRONG: {label.repo} {label.path}:{label.line} is {label.label}, yet a teardown")
    return converted, sum(label.is_to_convert for label in labels)


def reason_of(finding: Finding) -> str:
    reason = re.split(r"does not become [^:]*: ", finding["message"])[-1]
    return PARTICULARS.sub("…", reason).partition(". ")[0]


def read_labels(path: Path | None) -> list[Label]:
    rows = csv.DictReader(path.read_text().splitlines(), delimiter="\t") if path else ()
    return [Label(**row) for row in rows]


@click.command(help=__doc__)
@click.argument("checkouts", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--labels",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help=f"all_done tasks, as a TSV file with the columns {', '.join(Label._fields)}. "
    "The checkout of owner/name is the folder owner+name.",
)
def main(checkouts: Path, labels: Path | None) -> None:
    rows = read_labels(labels)
    shares: dict[str, list[float]] = defaultdict(list)
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    for checkout in sorted(path for path in checkouts.iterdir() if path.is_dir()):
        own_labels = [row for row in rows if row.repo.replace("/", "+") == checkout.name]
        before = count_sites(checkout)
        if not (own_labels or before.total()):
            continue
        findings, after = fix_a_copy(checkout)
        counts = {rule: (before[rule] - after[rule], before[rule]) for rule in (*PATTERNS, "conf lines")}
        counts["teardown"] = cleanup_share(own_labels, checkout, findings)
        counts = {rule: (done, total) for rule, (done, total) in counts.items() if total}
        for rule, (done, total) in counts.items():
            shares[rule].append(done / total)
        for finding in findings:
            if finding["rule"] in counts and not finding["fixable"]:
                reasons[finding["rule"]][reason_of(finding)] += 1
        cells = (f"{rule} {done}/{total}" for rule, (done, total) in counts.items())
        click.echo(f"{checkout.name}: {', '.join(cells) or 'nothing to rewrite'}")
    for rule, values in sorted(shares.items()):
        click.echo(f"\n{rule}: {mean(values):.0%}, as a mean over {len(values)} repositories")
        for reason, count in reasons[rule].most_common(8):
            click.echo(f"{count:6}  {reason}")


if __name__ == "__main__":
    main()

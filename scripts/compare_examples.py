"""Count the example DAGs of Airflow 2 that reach Airflow 3 unchanged, for this tool and for ruff.

A DAG counts when it loads with the same run times, data intervals, catchup, task ids and edges
(intended teardown changes aside), and its own code raises no deprecation warning. A SubDAG counts when its
tasks and edges are in a task group of its parent. The examples are laid out as a team's copy would be: the
SubDAG factory is imported from there, and Airflow 3 gets what `fix` adds to their requirements.

    python scripts/compare_examples.py [VERSION...]
"""

import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import click
import uv

from codemods.airflow import TARGETS
from codemods.core.settings import Settings
from codemods.verify.airflow_process import AirflowProcess
from codemods.verify.environments import airflow_python
from codemods.verify.judge import Judge, Result
from codemods.verify.layout import Tree
from codemods.verify.migration import Migration, read_migration
from codemods.verify.sides import Side
from codemods.verify.wording import describe

DEFAULT_VERSIONS = ("2.2.5", "2.5.3", "2.10.5")
COUNTED_ASPECTS = ("import", "dag", "schedule", "task", "edge")
RUFF = (sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache")
RUFF_AIRFLOW_RULES = (*RUFF, "--preview", "--select", "AIR3")
CODEMODS = (sys.executable, "-m", "codemods")
# One example takes its timetable from Airflow's example plugins, which are off with the examples.
TIMETABLE_PLUGIN = "from airflow.example_dags.plugins.workday import WorkdayTimetablePlugin  # noqa: F401\n"


def download_examples(versions: tuple[str, ...], project: Path) -> None:
    """Lay each wheel's examples out as `project/<version>/dags`."""
    for version in versions:
        with tempfile.TemporaryDirectory() as wheel:
            install = ["pip", "install", "--quiet", "--no-deps", "--python", str(airflow_python("2.11"))]
            subprocess.run(
                [uv.find_uv_bin(), *install, "--target", wheel, f"apache-airflow=={version}"], check=True
            )
            shutil.copytree(Path(wheel, "airflow", "example_dags"), project / version / "dags")
        for path in (project / version / "dags").rglob("*.py"):
            path.write_text(path.read_text().replace("from airflow.example_dags.subdags", "from subdags"))
        (project / version / "plugins").mkdir()
        (project / version / "plugins" / "example_timetable.py").write_text(TIMETABLE_PLUGIN)


def added_requirements(project: Path) -> list[str]:
    lines = (project / "requirements.txt").read_text().splitlines()
    return [line for line in lines if not line.startswith("apache-airflow")]


def run_tool(project: Path, *command: str) -> str:
    result = subprocess.run([*command, "."], cwd=project, capture_output=True, text=True)
    if result.returncode > 1 or (result.returncode and not result.stdout):
        raise click.ClickException(f"{' '.join(command)} failed:\n{result.stderr}")
    return result.stdout


def migrate_with_codemods(project: Path) -> tuple[Migration | None, set[Path]]:
    """Also returns the files for which the tool still has a finding that is more than advice."""
    output = run_tool(project, *CODEMODS, "fix", "--no-cache", "--catchup-by-default", "--format=json")
    findings = json.loads(run_tool(project, *CODEMODS, "check", "--no-cache", "--format=json"))["findings"]
    return read_migration(project, Settings(), output), {
        Path(finding["path"]) for finding in findings if finding["severity"] != "modernize"
    }


def migrate_with_ruff(project: Path) -> tuple[Migration | None, set[Path]]:
    run_tool(project, *RUFF_AIRFLOW_RULES, "--fix", "--unsafe-fixes")
    run_tool(project, *RUFF, "--select", "F401", "--fix")
    findings = json.loads(run_tool(project, *RUFF_AIRFLOW_RULES, "--output-format=json"))
    return None, {Path(finding["filename"]).relative_to(project) for finding in findings}


def first_fault(result: Result) -> str | None:
    faults = (describe(d) for d in result.differences if d.aspect in COUNTED_ASPECTS and not d.rule)
    return next(faults, str(result.unchecked) if result.unchecked else None)


def print_score(
    tool: str, before: Side, after: Side, migration: Migration | None, flagged: set[Path]
) -> None:
    results = [
        result
        for result in Judge(before, after, migration).results()
        if (result.path, result.dag_id) in before.dags
    ]
    changed, warning = [], []
    for result in results:
        if cause := first_fault(result):
            changed.append(result)
        elif cause := next(iter(after.files[result.path].deprecations), None):
            warning.append(result)
        else:
            continue
        said = "reported" if result.path in flagged else "NOT REPORTED"
        click.echo(f"{tool}: {result.path} {result.dag_id} [{said}]: {cause}")
    for claim, misses in (("are the same", changed), ("are the same and warn of nothing", changed + warning)):
        silent = sum(result.path not in flagged for result in misses)
        click.echo(
            f"{tool}: {len(results) - len(misses)} of {len(results)} DAGs {claim} on Airflow"
            f" {after.airflow.version}. Of the other {len(misses)}, it reports nothing for {silent}."
        )


@click.command(help=__doc__)
@click.argument("versions", nargs=-1)
def main(versions: tuple[str, ...]) -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(AirflowProcess(airflow_python("2.11"))) as airflow2,
    ):
        original = Path(scratch).resolve() / "original"
        download_examples(versions or DEFAULT_VERSIONS, original)
        (original / "requirements.txt").write_text("apache-airflow\n")
        before = Side(airflow2, Tree(original)).load()
        for tool, migrate in (("ruff", migrate_with_ruff), ("airflow-codemods", migrate_with_codemods)):
            project = shutil.copytree(original, original.with_name(tool))
            migration, flagged = migrate(project)
            with closing(
                AirflowProcess(airflow_python(TARGETS[-1], added_requirements(project)))
            ) as airflow3:
                print_score(tool, before, Side(airflow3, Tree(project)).load(), migration, flagged)


if __name__ == "__main__":
    main()

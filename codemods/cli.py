"""The command line. Imports are late, so that `--help` stays quick."""

from collections.abc import Callable
from typing import Any

import click

from codemods.options import check_rule_name, rewrite_options
from codemods.verify.command import verify


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="airflow-codemods")
def main() -> None:
    """Move Airflow 2 DAGs to Airflow 3 without changing what they do."""


def _on_paths(command: Callable[..., None]) -> click.Command:
    decorators: list[Callable[[Any], Any]] = [
        click.option(
            "--jobs", "-j", type=click.IntRange(min=1), help="Processes to use. Default: one a core."
        ),
        click.option("--no-cache", is_flag=True, help="Neither read nor write the cache."),
        click.option("--format", "output_format", type=click.Choice(["text", "json"]), default="text"),
        rewrite_options,
        click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, readable=False)),
    ]
    for decorator in decorators:
        command = decorator(command)
    return main.command()(command)


@_on_paths
def fix(**arguments: Any) -> None:
    """Rewrite in place, then list what changed on purpose and what is left.

    Exits 0 if nothing is left for a person, 1 if something is, 2 if a file could not be handled.
    """
    from codemods.commands import run

    raise SystemExit(run("fix", **arguments))


@_on_paths
def diff(**arguments: Any) -> None:
    """Print the patch that fix would apply.

    Exits 0 if there is no change, 1 if there is one, 2 if a file could not be handled.
    """
    from codemods.commands import run

    raise SystemExit(run("diff", **arguments))


@_on_paths
def check(**arguments: Any) -> None:
    """List what fix would rewrite and what needs a person.

    Exits 0 if there is neither, 1 otherwise, 2 if a file could not be handled.
    """
    from codemods.commands import run

    raise SystemExit(run("check", **arguments))


main.add_command(verify)


@main.command()
@click.argument("name", required=False)
def rules(name: str | None) -> None:
    """List the rules, or explain one."""
    from codemods.report.rules import describe, overview

    if name:
        check_rule_name(name)
    click.echo(describe(name) if name else overview())

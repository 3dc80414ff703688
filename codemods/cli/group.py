"""The command line. Imports are late, so that `--help` stays quick."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from codemods.cli.options import check_rule_name, complete_rule_name, rewrite_options
from codemods.cli.verify import verify

FORMATS = ("text", "concise", "json", "github", "gitlab", "sarif", "markdown", "html")


class _Commands(click.Group):
    """Exit code 1 means findings, so no other ending may use it, as Python and click would."""

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().__call__(*arguments, **options)
        except Exception:
            sys.excepthook(*sys.exc_info())
            click.echo("error: this is a fault in airflow-codemods. Please report it.", err=True)
            raise SystemExit(2) from None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            raise SystemExit(130) from None
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it on exit
            raise SystemExit(141) from None


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="airflow-codemods")
def main() -> None:
    """Move Airflow 2 DAGs to Airflow 3 without changing what they do.

    Start with `airflow-codemods check .` in your repository. Settings go in [tool.airflow-codemods] of
    pyproject.toml.
    """


def _on_paths(command: Callable[..., None]) -> click.Command:
    """Register a command with the options that fix, diff and check share."""
    decorators: list[Callable[[Any], Any]] = [
        click.argument(
            "paths", nargs=-1, required=True, type=click.Path(exists=True, readable=False, allow_dash=True)
        ),
        click.option(
            "--format", "output_format", type=click.Choice(FORMATS), default="text", help="Default: text."
        ),
        click.option(
            "--output",
            "-o",
            type=click.Path(dir_okay=False, path_type=Path),
            help="Write the output to this file.",
        ),
        rewrite_options,
        click.option(
            "--stdin-filename", metavar="PATH", help="The file whose text arrives on stdin, with - as path."
        ),
        click.option("--verbose", "-v", is_flag=True, help="List every finding, and sum none up by rule."),
        click.option("--exit-zero", is_flag=True, help="Exit 0 in place of 1."),
        click.option("--no-cache", is_flag=True, help="Neither read nor write the cache."),
        click.option(
            "--jobs", "-j", type=click.IntRange(min=1), help="Processes to use. Default: one a core."
        ),
    ]
    for decorator in reversed(decorators):
        command = decorator(command)
    return main.command()(command)


@_on_paths
def fix(**arguments: Any) -> None:
    """Rewrite in place, then list what changed on purpose and what is left.

    Exits 0 if nothing is left for a person, 1 if something is, 2 if a file could not be handled.
    """
    from codemods.cli.commands import run

    if arguments["output_format"] == "html":
        raise click.UsageError("The HTML report shows what is still to do: use check --format html.")
    raise SystemExit(run("fix", **arguments))


@_on_paths
def diff(**arguments: Any) -> None:
    """Print the patch that fix would apply.

    Exits 0 if there is no change, 1 if there is one, 2 if a file could not be handled.
    """
    from codemods.cli.commands import run

    raise SystemExit(run("diff", **arguments))


@_on_paths
@click.option("--baseline", type=click.Path(dir_okay=False), help="Use this baseline, not the project's own.")
@click.option("--update-baseline", is_flag=True, help="Accept today's findings, so that only new ones fail.")
@click.option("--prune-baseline", is_flag=True, help="Drop settled findings from the baseline, and add none.")
@click.option("--no-baseline", is_flag=True, help="Report the findings that the baseline holds too.")
def check(update_baseline: bool, prune_baseline: bool, no_baseline: bool, **arguments: Any) -> None:
    """Say which DAGs are ready, what fix would rewrite and what needs a person.

    Findings that the project's baseline holds are left out, except from the HTML report.

    Exits 0 if there is nothing for either, 1 otherwise, 2 if a file could not be handled.
    """
    from codemods.cli.commands import run

    flags = {"update": update_baseline, "prune": prune_baseline, "ignore": no_baseline}
    uses = [use for use, is_given in flags.items() if is_given]
    if len(uses) > 1:
        raise click.UsageError("Give only one of --update-baseline, --prune-baseline and --no-baseline.")
    default = "ignore" if arguments["output_format"] == "html" else "compare"
    raise SystemExit(run("check", baseline_use=uses[0] if uses else default, **arguments))


main.add_command(verify)


@main.command()
@click.argument("name", required=False, shell_complete=complete_rule_name)
def rules(name: str | None) -> None:
    """List the rules, or explain one."""
    from codemods.report.rules import describe, overview

    if name:
        check_rule_name(name)
    click.echo(describe(name) if name else overview())

"""The `verify` command. Its machinery is imported on use, which keeps `--help` quick."""

import json
import os
from pathlib import Path
from typing import Any

import click

from codemods.cli.options import rewrite_options

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
SECONDS = click.FloatRange(0, min_open=True)


def _json_object(_context: click.Context, _option: click.Parameter, text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except ValueError as error:
        raise click.BadParameter(f"not JSON: {error}") from error
    if not isinstance(value, dict):
        raise click.BadParameter("must be a JSON object")
    return value


def _stand_ins(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs = {name: value for name, _, value in (each.partition("=") for each in given)}
    for name, value in pairs.items():
        if not all(map(str.isidentifier, name.split("."))):
            raise click.BadParameter(f"{name} is not the dotted name of a module or a callable")
        try:
            json.loads(value or "null")
        except ValueError as error:
            raise click.BadParameter(f"what {name} returns is not JSON: {error}") from error
    return pairs


@click.command(short_help="Compare the DAGs before and after migration on real Airflow.")
@click.argument("path", type=click.Path(exists=True, path_type=Path), default=".")
@click.option(
    "--before", metavar="REF_OR_FOLDER", help="PATH is already migrated; this holds its earlier state."
)
@click.option(
    "--run", metavar="DAG_ID", multiple=True, help="Also run this DAG, on a real site of each Airflow."
)
@click.option(
    "--conf", metavar="JSON", default="{}", callback=_json_object, help="The conf of the sample run."
)
@click.option("--variables", type=EXISTING_FILE, help="JSON from `airflow variables export`.")
@click.option("--connections", type=EXISTING_FILE, help="JSON from `airflow connections export`.")
@click.option(
    "--stand-in",
    "stand_ins",
    metavar="NAME[=JSON]",
    multiple=True,
    callback=_stand_ins,
    help="Replace this module or callable on both sides. JSON is what the callable returns.",
)
@click.option(
    "--stand-in-missing",
    is_flag=True,
    help="Stand in for the modules, variables and connections without which a file does not load.",
)
@click.option(
    "--project-requirements/--no-project-requirements",
    default=True,
    help="Install the Airflow 2, Python and packages that the project declares.  [default: on]",
)
@click.option("--install-only", is_flag=True, help="Build the environments, and run none of your code.")
@click.option("--requirements", type=EXISTING_FILE, multiple=True, help="Install these beside both Airflows.")
@click.option(
    "--airflow2-requirements", type=EXISTING_FILE, multiple=True, help="Install these beside Airflow 2."
)
@click.option(
    "--airflow3-requirements", type=EXISTING_FILE, multiple=True, help="Install these beside Airflow 3."
)
@click.option("--airflow2-python", type=EXISTING_FILE, help="Use the Airflow 2 of this interpreter.")
@click.option("--airflow3-python", type=EXISTING_FILE, help="Use the Airflow 3 of this interpreter.")
@click.option(
    "--import-path",
    "import_paths",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    multiple=True,
    help="A further folder that the DAGs import from.",
)
@click.option("--load-timeout", type=SECONDS, default=60, show_default=True, help="Seconds for each file.")
@click.option("--run-timeout", type=SECONDS, default=600, show_default=True, help="Seconds for each run.")
@click.option(
    "--format", "output_format", type=click.Choice(["text", "json"]), default="text", show_default=True
)
@rewrite_options
def verify(output_format: str, variables: Path | None, connections: Path | None, **options: Any) -> None:
    """Load PATH on Airflow 2 and its migrated form on Airflow 3, and compare each DAG.

    This runs your code: every DAG file is imported, with your rights and network, and --run
    executes tasks. Without --before, a temporary copy is migrated and PATH is left alone.

    Exits 0 if every DAG is the same or changed on purpose, and 1 if any differs or was not checked.
    """
    from codemods.core.settings import Settings
    from codemods.verify import report, secrets_files
    from codemods.verify.request import Request
    from codemods.verify.verification import run_verification

    if options["target"] == "2.11":
        raise click.BadParameter("verify compares with an Airflow 3", param_hint="--target")
    rewriting = {name: options.pop(name) for name in Settings.__struct_fields__ if name in options}
    secrets = secrets_files.read_variables(variables) if variables else {}
    secrets |= secrets_files.read_connections(connections) if connections else {}
    request = Request(**options, rewrite_options=rewriting, secrets=secrets)
    outcome = run_verification(request)
    if outcome is None:
        return
    write = report.as_json if output_format == "json" else report.as_text
    click.echo(write(outcome, lambda path: os.path.relpath(request.root / path)))
    raise click.exceptions.Exit(0 if outcome.passed else 1)

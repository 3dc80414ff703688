"""Command-line options that several commands share."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import click

from codemods.airflow import TARGETS

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _rule_names(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(name.strip() for value in values for name in value.split(",") if name.strip())
    for name in names:
        check_rule_name(name)
    return names


def check_rule_name(name: str) -> None:
    from codemods import rules
    from codemods.core.spelling import no_such

    if name not in rules.names():
        raise click.BadParameter(no_such("rule", name, rules.names()))


def complete_rule_name(context: click.Context, option: click.Parameter, typed: str) -> list[str]:
    from codemods import rules

    earlier, comma, last = typed.rpartition(",")
    return [f"{earlier}{comma}{name}" for name in rules.names() if name.startswith(last)]


def _rules_option(name: str, help: str) -> Callable[[_Command], _Command]:
    rules = partial(click.option, multiple=True, metavar="RULES", callback=_rule_names)
    return rules(name, shell_complete=complete_rule_name, help=help)


def _flag(name: str, help: str) -> Callable[[_Command], _Command]:
    """It can be turned off too, to override a settings file."""
    return click.option(f"--{name}/--no-{name}", default=None, help=help)


def _site_flag(name: str, section: str) -> Callable[[_Command], _Command]:
    return _flag(name, f"The old site's [{section}] {name.replace('-', '_')}.")


_REWRITE_OPTIONS: list[Callable[[Any], Any]] = [
    _rules_option("--select", "Run only these rules (comma-separated)."),
    _rules_option("--extend-select", "Also run these opt-in rules."),
    _rules_option("--ignore", "Leave out these rules."),
    click.option("--exclude", multiple=True, metavar="PATTERN", help="Leave out files, as .gitignore would."),
    click.option(
        "--target",
        type=click.Choice(TARGETS),
        help="The Airflow to write for. Default: the 3.x that the project pins, else the newest.",
    ),
    click.option(
        "--teardown-failure",
        type=click.Choice(["fail", "ignore"]),
        help="Whether a failed teardown fails the run. Default: fail.",
    ),
    click.option(
        "--schedules",
        type=click.Choice(["airflow2", "site", "airflow3"]),
        help="Keep Airflow 2's dates in the DAGs or in the site's settings, or take 3's. Default: airflow2.",
    ),
    _flag("assume-airflow2", "Whether the DAGs last ran on Airflow 2. Default: as pins and code show."),
    _flag("typed-params", "Give each new Param its default's type."),
    _site_flag("catchup-by-default", "scheduler"),
    _site_flag("create-cron-data-intervals", "scheduler"),
    _site_flag("dag-run-conf-overrides-params", "core"),
    click.option("--default-timezone", metavar="ZONE", help="The old site's [core] default_timezone."),
]


def rewrite_options(command: _Command) -> _Command:
    """The options that decide what is rewritten. Each is named like a field of `Settings`.

    One that was not given arrives as None or an empty tuple.
    """
    for option in reversed(_REWRITE_OPTIONS):
        command = option(command)
    return command

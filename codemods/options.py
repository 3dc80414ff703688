"""Command-line options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _rule_names(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(name.strip() for value in values for name in value.split(",") if name.strip())
    for name in names:
        check_rule_name(name)
    return names


def check_rule_name(name: str) -> None:
    from codemods import rules

    if name not in rules.names():
        import difflib

        close = difflib.get_close_matches(name, rules.names(), n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"The rules are {', '.join(rules.names())}."
        raise click.BadParameter(f"there is no rule {name!r}. {hint}")


def _rules_option(name: str, help: str) -> Callable[[_Command], _Command]:
    return click.option(name, multiple=True, metavar="RULES", callback=_rule_names, help=help)


def _site_flag(name: str, section: str) -> Callable[[_Command], _Command]:
    help = f"The old site's [{section}] {name.replace('-', '_')}."
    return click.option(f"--{name}/--no-{name}", default=None, help=help)


_REWRITE_OPTIONS: list[Callable[[Any], Any]] = [
    _rules_option("--select", "Run only these rules (comma-separated)."),
    _rules_option("--extend-select", "Also run these opt-in rules."),
    _rules_option("--ignore", "Leave out these rules."),
    click.option("--exclude", multiple=True, metavar="PATTERN", help="Leave out files, as .gitignore would."),
    click.option(
        "--target",
        type=click.Choice(["2.11", "3.0", "3.1", "3.2", "3.3"]),
        help="The Airflow to write for. Default: the 3.x that the project pins, else the newest.",
    ),
    click.option(
        "--teardown-failure",
        type=click.Choice(["fail", "ignore"]),
        help="Whether a failed teardown fails the run. Default: fail.",
    ),
    click.option(
        "--schedules",
        type=click.Choice(["airflow2", "airflow3"]),
        help="Keep Airflow 2's dates, or only rename and take Airflow 3's. Default: airflow2.",
    ),
    click.option(
        "--assume-airflow2", is_flag=True, default=None, help="Treat airflow.sdk DAGs as unmigrated."
    ),
    click.option(
        "--typed-params", is_flag=True, default=None, help="Give each new Param its default's type."
    ),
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

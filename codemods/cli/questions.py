"""Asking on a terminal what the repository does not say."""

import sys
from collections.abc import Collection

import click

from codemods.core.outcome import Outcome
from codemods.core.paths import printable

_PROMPTS = {
    "assume-airflow2": "Did these DAGs last run on Airflow 2?",
    "catchup-by-default": "Was catchup_by_default on at the old site?",
}


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask(outcome: Outcome, asked: Collection[str]) -> dict[str, bool | None]:
    """The next answer, by its setting's name, with None for "don't know". Empty if nothing is left to ask."""
    for question, prompt in _PROMPTS.items():
        name = question.replace("-", "_")
        found = next((each for each in outcome.findings if each.question == question), None)
        if found and name not in asked:
            click.echo(click.wrap_text(printable(found.message), 100), err=True)
            choices = click.Choice(["yes", "no", "later"], case_sensitive=False)
            answer = click.prompt(prompt, type=choices, default="later", err=True)
            return {name: {"yes": True, "no": False}.get(answer)}
    return {}

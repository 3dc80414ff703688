"""What ends a command before it has a result."""

import click


class Refusal(click.ClickException):
    """The settings, the baseline or the paths cannot be used. The message says what to do."""

    exit_code = 2

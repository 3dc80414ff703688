"""Regenerate commands.tsv: what became of each of Airflow 2's commands and flags on each target."""

from collections.abc import Iterator

from inventory import tables
from inventory.asking import ask

from codemods.airflow import TARGETS
from codemods.airflow.moves import NOTHING

# For each command: its flags, each with the name of its value, or "" if it takes none.
DESCRIBE = """
import argparse, os
os.environ["AIRFLOW__CORE__EXECUTOR"] = "CeleryExecutor"
from airflow.cli.cli_parser import get_parser
def commands(parser, words):
    groups = [each for each in parser._actions if isinstance(each, argparse._SubParsersAction)]
    for name, inner in groups[0].choices.items() if groups else ():
        yield from commands(inner, [*words, name])
    if not groups:
        flags = ((flag, each) for each in parser._actions for flag in each.option_strings)
        yield " ".join(words), {flag: each.dest * (each.nargs != 0) for flag, each in flags}
answer = dict(commands(get_parser(), []))
"""
# Airflow does not record these. One that a target lacks is left out of its column.
SUCCESSORS = {
    "db init": "db migrate",
    "db upgrade": "db migrate",
    "webserver": "api-server",
    "webserver --hostname": "--host",
    "dags trigger -e": "-l",
    "dags trigger --exec-date": "--logical-date",
}
Commands = dict[str, dict[str, str]]


def cells(command: str, flags: dict[str, str], target: Commands) -> Iterator[tuple[str, str]]:
    """`-`, or `fails` and then the new spelling if there is one."""
    new = command if command in target else SUCCESSORS.get(command, "")
    yield command, NOTHING if new == command else f"fails {new}".strip()
    for flag, value in flags.items():
        now, successor = target[new] if new else flags, SUCCESSORS.get(f"{command} {flag}", "")
        # A letter that two flags have had is the same only if a long name is too.
        names = [each for each in flags if each.startswith("--") and value and flags[each] == value]
        is_same = not names or any(
            each in now or SUCCESSORS.get(f"{command} {each}") in now for each in names
        )
        is_kept = flag in now and is_same and (new, flag) != ("api-server", "-d")  # now --dev
        yield f"{command} {flag}", NOTHING if is_kept else f"fails {successor * (successor in now)}".strip()


if __name__ == "__main__":
    old, *targets = (ask(target, DESCRIBE) for target in TARGETS)
    rows: dict[str, list[str]] = {}
    for target in (old, *targets):
        for command, flags in old.items():
            for key, cell in cells(command, flags, target):
                rows.setdefault(key, []).append(cell)
    tables.write(
        "commands", ([key, *row] for key, row in rows.items() if key in old or set(row) != {NOTHING})
    )

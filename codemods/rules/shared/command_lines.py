"""One call of the `airflow` command, as the target wants it."""

from collections.abc import Iterator

from codemods.airflow.deployment import command_fate
from codemods.core.findings import Finding
from codemods.core.spans import Site
from codemods.facts.deployment import Command
from codemods.model.project import Project
from codemods.rules.shared.deployment import airflow3, report, swap

_BY_HAND = {
    "dags backfill": (
        "Write `airflow backfill create --dag-id ID --from-date START --to-date END`. That only asks the "
        "scheduler for the runs, and does not wait for them."
    ),
    "dags list-runs -d": "Give the DAG's id as a plain argument.",
    "dags list-runs --dag-id": "Give the DAG's id as a plain argument.",
    "tasks run": "To run one task by hand, use `airflow tasks test`.",
    **dict.fromkeys(
        ("-S", "--subdir"), "DAGs now come from bundles, which some commands take as --bundle-name."
    ),
}
_DIFFERS = {
    "db init": (
        "`db migrate` creates no default connections. `airflow connections create-default-connections` does."
    )
}


def migrated(project: Project, path: str, command: Command) -> Iterator[Finding]:
    name, target, site = command.name, airflow3(project), Site(path, command.span)
    fate = command_fate(name, target)
    if fate and not fate.new:
        yield report(
            project, site, "breaks", f"`airflow {name}` is gone. {_BY_HAND.get(name, 'It has no successor.')}"
        )
        return
    said = [f"`airflow {name}` is now `airflow {fate.new}`."] if fate else []
    edits = [swap(path, command.span, fate.new.split()[-1])] if fate else []
    is_exact = command.is_exact
    for flag, span in command.flags:
        if (own := command_fate(f"{name} {flag}", target)) and own.new:
            said.append(f"{flag} of `airflow {name}` is now {own.new}.")
            edits.append(swap(path, span, own.new))
        elif own:
            way_out = _BY_HAND.get(f"{name} {flag}") or _BY_HAND.get(
                flag, "Remove it, and check what it did."
            )
            said.append(f"`airflow {fate.new if fate else name}` does not take {flag}. {way_out}")
            is_exact = False
    if said:
        yield report(
            project,
            site,
            "breaks",
            " ".join(said),
            *edits * is_exact,
            differs=_DIFFERS.get(name, "") * is_exact,
        )

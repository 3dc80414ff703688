"""Regenerate options.tsv: what became of each of Airflow 2's options on each target."""

from typing import Any

from inventory import tables
from inventory.asking import ask

from codemods.airflow import TARGETS
from codemods.airflow.moves import NOTHING

DESCRIBE = r"""
import pathlib, re
import airflow
from airflow.configuration import conf
from airflow.providers_manager import ProvidersManager
ProvidersManager().initialize_providers_configuration()
sections = dict(conf.configuration_description)
for _, more in ProvidersManager().provider_configs:
    sections = more | sections
files = (path for folder in airflow.__path__ for path in pathlib.Path(folder).rglob("*.py"))
getter = re.compile(r'conf\.(?:get|has)\w*\(\s*(?:section=)?"(\w+)",\s*(?:key=)?"(\w+)"')
answer = {
    "described": [f"{name}.{key}" for name in sections for key in sections[name]["options"]],
    "read": [".".join(each).lower() for path in files for each in getter.findall(path.read_text("utf-8"))],
    "aliases": {".".join(old[:2]): ".".join(new) for new, old in conf.deprecated_options.items()},
    "sections": {old: new for new, (old, _) in conf.deprecated_sections.items()},
    "linted": {},
}
if not airflow.__version__.startswith("2"):
    from airflow.cli.commands.config_command import CONFIGS_CHANGES
    for each in CONFIGS_CHANGES:
        if each.renamed_to or (each.was_removed and not each.remove_if_equals and not each.is_invalid_if):
            answer["linted"][".".join(each.config)] = each.renamed_to and ".".join(each.renamed_to)
"""
# Airflow names a successor for these, but it takes another unit or kind of value.
INEXACT = {
    "webserver.session_lifetime_days",
    "webserver.force_log_out_after",
    "policy.airflow_local_settings",
}
INEXACT |= {"api.log_config"}
OF_OTHER_PROVIDERS = ("imap.", "api.google_")  # which are not installed here


def outcome(option: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    """`-`, `warns` if the old name is still read, or `fails`. Then the new name, or `~` and a hint."""
    way = [option]
    while following := next(
        filter(None, (each.get(way[-1]) for each in _renamings(way[-1], old, new))), None
    ):
        if following in way:
            break
        way.append(following)
    last = way[-1]
    if last not in new["described"] and (last in new["linted"] or last not in new["read"]):
        return "fails"
    if last == option:
        return NOTHING
    if not INEXACT.isdisjoint(way):
        return f"fails ~{last}"
    return f"{'warns' if new['aliases'].get(option) == last else 'fails'} {last}"


def _renamings(option: str, old: dict[str, Any], new: dict[str, Any]) -> list[dict[str, str]]:
    # Airflow 3 has taken some old names up again.
    is_current = option in new["described"] and option not in new["linted"]
    return [] if is_current else [new["aliases"], old["aliases"], new["linted"]]


if __name__ == "__main__":
    old, *targets = (ask(target, DESCRIBE) for target in TARGETS)
    for before, after in old["sections"].items():
        moved = [each for each in (*old["described"], *old["aliases"]) if each.startswith(f"{after}.")]
        old["aliases"] |= {before + each.removeprefix(after): each for each in moved}
    options = {*old["described"], *old["aliases"], *(each for new in targets for each in new["linted"])}
    rows = (
        [
            option,
            f"warns {old['aliases'][option]}" if option in old["aliases"] else NOTHING,
            *(outcome(option, old, new) for new in targets),
        ]
        for option in options
        if not option.startswith(OF_OTHER_PROVIDERS)
    )
    tables.write("options", (row for row in rows if set(row[2:]) != {NOTHING}))

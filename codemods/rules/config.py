"""Follow the configuration options that code reads through `conf` and that Airflow 3 has moved.

An old name that Airflow 2 already took as another name for the option is replaced. Any other option that
is gone is reported, with its successor if it has one.
"""

from collections.abc import Iterator

from codemods.airflow.moves import removed_option
from codemods.core.edits import Replace, literal
from codemods.core.findings import Finding, Severity, finding
from codemods.core.spans import Site
from codemods.model.project import Project

BEFORE = 'logs = conf.get("core", "base_log_folder")'
AFTER = 'logs = conf.get("logging", "base_log_folder")'

_GETTERS = (
    *("get", "getboolean", "getint", "getfloat", "getlist", "getjson"),
    *("get_mandatory_value", "has_option"),
)


def find(project: Project) -> Iterator[Finding]:
    for file, reference, dotted in project.references("airflow.configuration"):
        call = reference.call
        section, key = (call.get("section", 0), call.get("key", 1)) if call else (None, None)
        if not (
            call and section and key and section.kind == key.kind == "constant" and dotted.endswith(_GETTERS)
        ):
            continue
        if (removed := removed_option(str(section.constant), str(key.constant))) is None:
            continue
        alias, successor = removed
        site = Site(file.path, call.span)
        message = f"[{section.constant}] {key.constant} is no option of Airflow 3."
        severity: Severity = "changes" if call.get("fallback") or dotted.endswith("has_option") else "breaks"
        if alias:
            parts = zip((section, key), alias.split(".", 1), strict=True)
            changed = ((old, new) for old, new in parts if old.constant != new)
            edits = (Replace(file.path, old.span, (literal(new, reference.quote),)) for old, new in changed)
            yield finding(site, severity, f"{message} It is {_shown(alias)}.", *edits)
        else:
            way_out = f"Read {_shown(successor)} instead." if successor else "Keep the value somewhere else."
            yield finding(site, severity, f"{message} {way_out}")


def _shown(option: str) -> str:
    return "[{}] {}".format(*option.split(".", 1))

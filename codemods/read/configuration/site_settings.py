"""Picking the settings that a rewrite depends on out of a configuration file's entries."""

from collections.abc import Iterator

from msgspec.structs import replace

from codemods.facts.deployment import SECTIONS, Kind, Layer, Setting
from codemods.formats import parse
from codemods.formats.entry import Entry

_VARIABLES = {f"AIRFLOW__{section}__{name}".upper(): name for name, section in SECTIONS.items()}
_PARSING_COMPONENTS = {"scheduler", "dagProcessor"}
_OTHER_COMPONENTS = {"workers", "web", "webserver", "apiServer", "triggerer", "flower", "migrateDatabaseJob"}


def read_settings(entries: list[Entry], kind: Kind) -> Iterator[Setting]:
    beside = {each.keys[:-1]: each for each in entries if each.key == "value"}
    for entry in entries:
        keys, service = entry.keys, entry.keys[2] if kind == "compose" and entry.keys[2:] else ""
        is_for_a_service = keys[1:2] + keys[3:4] == ("services", "environment")
        if (kind == "compose" and not is_for_a_service) or (
            kind == "helm" and _OTHER_COMPONENTS & {*keys[1:2]}
        ):
            continue
        for setting in _of_entry(entry, beside.get(keys[:-1])):
            if kind == "helm" and setting.layer == Layer.VARIABLE:
                extra = Layer.EXTRA_VARIABLE if "extraEnv" in keys else Layer.VARIABLE
                setting = replace(
                    setting, layer=Layer.COMPONENT_VARIABLE if _PARSING_COMPONENTS & {*keys[1:2]} else extra
                )
            yield replace(setting, service=service)


def _of_entry(entry: Entry, beside: Entry | None) -> Iterator[Setting]:
    """`beside` is the `value` that goes with a `name`."""
    key, value = entry.key, entry.value or ""
    variable, equals, given = value.partition("=")
    if key in _VARIABLES:
        yield Setting(_VARIABLES[key], entry.value or f"${key}", entry.span, Layer.VARIABLE)
    elif key in ("name", "envName") and value in _VARIABLES:
        yield Setting(
            _VARIABLES[value], beside.value if beside else None, (beside or entry).span, Layer.VARIABLE
        )
    elif key.isdigit() and variable in _VARIABLES:
        yield Setting(_VARIABLES[variable], given if equals else f"${variable}", entry.span, Layer.VARIABLE)
    elif any(name in value.lower() for name in SECTIONS) and len(value.split()) > 1:
        yield from (replace(each, span=entry.span) for each in read_settings(_embedded(key, value), "other"))
    for name, section in SECTIONS.items():
        if entry.keys[-2:] == (section, name) or key in (f"{section}-{name}", f"{section}.{name}"):
            yield Setting(name, entry.value, entry.span, Layer.OPTION)
        elif key.endswith(f"config.{section}.{name}"):
            yield Setting(name, entry.value, entry.span, Layer.COMMAND_LINE)


def _embedded(key: str, text: str) -> list[Entry]:
    """The entries of a file or script that is a string in another: Helm's extraEnv, or a ConfigMap's."""
    form = "ini_file" if key.endswith(".cfg") else "yaml_file" if key == "extraEnv" else "words"
    _, entries = parse(form, text)
    return [each for each in entries if each.value != text]

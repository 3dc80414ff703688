"""The services of a Compose file: what they run, and how they are written."""

import re
from collections.abc import Iterator, Sequence

import yaml

from codemods.core.grouping import grouped
from codemods.core.positions import Positions
from codemods.core.spans import Span
from codemods.facts.deployment import Container, Service, Slot
from codemods.formats.entry import Entry
from codemods.formats.yaml_file import (
    Child,
    anchors,
    children,
    documents,
    is_block,
    lines_of,
    scalar,
    span_of,
)

_PARSES_DAGS = re.compile(r"scheduler|dag.?processor|standalone")


def parts_of(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    own = (each for each in entries if each.keys[1:2] == ("services",) and each.keys[3:])
    return grouped(own, lambda each: each.keys[2])


def running_airflow(entries: Sequence[Entry]) -> list[str]:
    """The services whose command may go to Airflow's entry point."""
    parts = parts_of(entries)
    commands = {each.value for own in parts.values() for each in own if each.keys[3] == "command"}
    is_a_pair = {"scheduler", "webserver"} <= commands

    def is_airflow(name: str, own: list[Entry]) -> bool:
        telling = (
            each for each in own if each.keys[3] in ("image", "build", "environment", "volumes", "extends")
        )
        return any("airflow" in f"{name} {each.key} {each.value}".lower() for each in telling)

    return [name for name, own in parts.items() if is_a_pair or is_airflow(name, own)]


def read_services(file: Positions, entries: Sequence[Entry]) -> dict[str, Service]:
    def values(own: list[Entry], key: str, *but: str) -> list[str]:
        return [each.value for each in own if each.keys[3] == key and each.key not in but and each.value]

    holder = children(documents(file.text)[0]).get("services")
    every = children(holder.node if holder else None)
    written = {
        name: each
        for name, each in every.items()
        if each.key and isinstance(each.node, yaml.MappingNode) and each.node.value
    }
    defined = list(anchors(file.text))
    return {
        name: Service(
            parses_dags=bool(_PARSES_DAGS.search(" ".join([name, *values(own, "command")]))),
            env_files=tuple(values(own, "env_file", "required", "format")),
            extends="".join(values(own, "extends", "file")),
            container=_container(file, written[name], defined) if name in written else None,
        )
        for name, own in parts_of(entries).items()
    }


def _container(file: Positions, service: Child, defined: list[Span]) -> Container:
    assert service.key
    key, parts = span_of(service.key), children(service.node)
    lines = lines_of(file, key)
    is_alone = not file.lines[key.line - 1][: key.column].strip() and lines.holds(span_of(service.node).start)
    keys = {name: span_of(each.key) for name, each in parts.items() if each.key}
    own = {name: each for name, each in keys.items() if is_block(service.node) and lines.holds(each)}
    indent = " " * span_of(service.node.value[0][0]).column
    environment = parts.get("environment")
    variables = children(environment and environment.node)
    if environment and variables and environment.node.value:
        slots = list(_slots(file, environment.node))
    elif is_alone and is_block(service.node) and not environment:
        end = Span(key.line, len(file.lines[key.line - 1]), key.line, len(file.lines[key.line - 1]))
        slots = [Slot(end, f"\n{indent}{indent[key.column :]}NAME: VALUE", f"\n{indent}environment:")]
    elif is_alone and not environment:
        closing = span_of(service.node).end
        end = Span(closing.line, closing.column - 1, closing.line, closing.column - 1)
        slots = (
            []
            if file.source(key.through(end)).rstrip().endswith(",")
            else [Slot(end, 'NAME: "VALUE", ', ", environment: {", "}")]
        )
    else:
        slots = []
    return Container(
        key=key,
        lines=lines if is_alone else None,
        keys={name: lines_of(file, own[name]) if name in own else None for name in keys},
        anchors=tuple(filter(lines.holds, defined)),
        variables=tuple(
            name if each.key else (scalar(each) or "").partition("=")[0] for name, each in variables.items()
        ),
        slots=tuple(slots),
        indent=indent,
        is_spaced=any(
            not each.strip() for each in (file.lines[key.line - 2], *file.lines[lines.end_line - 1 : -1][:1])
        ),
    )


def _slots(file: Positions, node: yaml.Node) -> Iterator[Slot]:
    """In an `environment`, then in each mapping that it merges."""
    is_list = isinstance(node, yaml.SequenceNode)
    if not is_block(node):
        last = span_of(node.value[-1] if is_list else node.value[-1][1]).end
        if span_of(node).holds(last):
            yield Slot(last, ', "NAME=VALUE"' if is_list else ', NAME: "VALUE"')
    elif is_list and span_of(node).holds(last := span_of(node.value[-1])) and last.line == last.end_line:
        line = file.lines[last.line - 1]
        yield Slot(Span(last.line, len(line), last.line, len(line)), f"\n{line[: last.column]}NAME=VALUE")
    elif not is_list:
        key = span_of(node.value[-1][0])
        number = lines_of(file, key).end_line - 1
        end = len(file.lines[number - 1])
        yield Slot(Span(number, end, number, end), f"\n{' ' * key.column}NAME: VALUE")
    for name, merged in () if is_list else node.value:
        if name.tag.endswith(":merge"):
            for each in merged.value if isinstance(merged, yaml.SequenceNode) else [merged]:
                yield from _slots(file, each) if children(each) else ()

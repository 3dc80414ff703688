"""The values of the official Helm chart."""

from collections.abc import Iterator, Sequence

from codemods.core.positions import Positions
from codemods.core.spans import Span
from codemods.facts.deployment import CHART_VALUES, Option, Section, Slot
from codemods.facts.syntax import Located
from codemods.formats.entry import Entry
from codemods.read.configuration.options import nested_option

# Many a YAML file has a `config` or a `webserver`. One of these shows that it is Airflow's.
_SECTIONS = {
    "core",
    "webserver",
    "scheduler",
    "celery",
    "kubernetes",
    "kubernetes_executor",
    "dag_processor",
    "fab",
}
_SIGNS = ("airflowVersion.", "defaultAirflow", "images.airflow.", "executor.", "dags.", "webserverSecretKey")


def read_config(file: Positions, entries: Sequence[Entry]) -> tuple[list[Option], dict[str, Section]]:
    """Its `config`. A parent chart has the values under `airflow`."""
    from codemods.formats.yaml_file import children, documents, is_block, lines_of, span_of

    own = [
        each for each in entries if each.keys[1:-2] in (("config",), ("airflow", "config")) and each.key_span
    ]
    if not own or (_SECTIONS.isdisjoint(each.keys[-2] for each in own) and "airflowVersion" not in file.text):
        return [], {}
    holder = documents(file.text)[int(own[0].keys[0])]
    for key in own[0].keys[1:-2]:
        holder = children(holder)[key].node
    options, sections, blocks = [], {}, {}
    for name, (key_node, node) in children(holder).items():
        if key_node and is_block(holder) and is_block(node) and span_of(node).line >= span_of(key_node).line:
            header, first = span_of(key_node), next(iter(children(node).values())).key
            blocks[name] = lines = lines_of(file, header)
            item = " " * span_of(first or node).column + 'NAME: "VALUE"\n'
            is_bare = file.lines[header.line - 1].strip() == f"{name}:"
            sections[name] = Section(
                Slot(lines.end, item), Span(header.line, 0, header.line + 1, 0) if is_bare else None
            )
            sections[""] = Section(Slot(lines.end, item, " " * header.column + "NAME:\n"))
    for entry in own:
        assert entry.key_span
        block = blocks.get(entry.keys[-2])
        end = lines_of(file, entry.key_span).end if block and block.holds(entry.key_span) else None
        options.append(nested_option(file, entry, end))
    # A section that is written in another way cannot be added to, nor added again.
    return options, sections if blocks.keys() == children(holder).keys() else {}


def old_values(entries: Sequence[Entry]) -> Iterator[Located]:
    """Those that Airflow 3 no longer takes, unless their successor is set too."""
    ways = {".".join(each.keys[1:]).removeprefix("airflow.") + ".": each for each in entries}
    for old, new in CHART_VALUES.items() if any(way.startswith(_SIGNS) for way in ways) else ():
        own = next((each for way, each in ways.items() if way.startswith(f"{old}.") and each.value), None)
        is_replaced = any(way.startswith(f"{new}.") for way in ways)
        if own and not is_replaced and (old != "dagProcessor.enabled" or str(own.value).lower() == "false"):
            yield Located(old, own.key_span or own.span.start)

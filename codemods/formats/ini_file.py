"""INI files, as Airflow reads its airflow.cfg."""

import configparser

from codemods.core.positions import Positions
from codemods.core.spans import Span
from codemods.formats.entry import Entry, Unparsable

COMMENTS = ("#", ";")


def entries(text: str) -> list[Entry]:
    parser = configparser.ConfigParser(interpolation=None, strict=False, default_section="\0")
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise Unparsable from error
    last = {each.keys: each for each in placed(Positions(text)) if each.keys[1:]}
    return [Entry(keys, parser.get(*keys), each.span, each.key_span) for keys, each in last.items()]


def placed(file: Positions, lines: range | None = None) -> list[Entry]:
    """Each header and option with the first line of its value.

    configparser tells no places, only patterns.
    """
    found: list[Entry] = []
    section, depth = "", None
    for number in lines or range(1, len(file.lines) + 1):
        line = file.lines[number - 1].rstrip()
        content = line.lstrip()
        indent = len(line) - len(content)
        if not content or content.startswith(COMMENTS):
            continue
        if depth is not None and indent > depth:
            keys, value, span, key = found[-1].keys, found[-1].value, found[-1].span, found[-1].key_span
            found[-1] = Entry(keys, value, span.through(Span(number, 0, number, len(line))), key)
        elif header := configparser.ConfigParser.SECTCRE.match(content):
            section, depth = header["header"], None
            found.append(Entry((section,), None, Span(number, indent, number, len(line))))
        elif section and (option := configparser.ConfigParser.OPTCRE.match(content)):
            name, depth = option["option"].rstrip(), indent
            span = Span(number, indent + option.start("value"), number, len(line))
            key = Span(number, indent, number, indent + len(name))
            found.append(Entry((section, name.lower()), option["value"], span, key))
    return found

"""INI files, as Airflow reads its airflow.cfg."""

import configparser

from codemods.core.positions import Positions
from codemods.formats.entry import Entry, Unparsable, locate


def entries(text: str) -> list[Entry]:
    parser = configparser.ConfigParser(interpolation=None, strict=False, default_section="\0")
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise Unparsable from error
    file, found = Positions(text), []
    for section in parser.sections():
        number = next(n for n, line in enumerate(file.lines) if line.strip().startswith(f"[{section}]"))
        for key, value in parser.items(section):
            below = (
                n for n in range(number, len(file.lines)) if file.lines[n].strip().lower().startswith(key)
            )
            number = next(below, number)
            span = locate(file, value.strip().partition("\n")[0], file.line_starts[number] + len(key))
            found.append(Entry((section, key), value, span))
    return found

"""Each kind of configuration file, parsed into entries that know their place."""

import importlib

from codemods.formats import words
from codemods.formats.entry import Entry, Unparsable


def parse(form: str, text: str) -> tuple[str, list[Entry]]:
    """The format that could read a text, and its entries. A template of a format is read as words."""
    try:
        return form, importlib.import_module(f"{__name__}.{form}").entries(text)
    except Unparsable:
        return "words", words.entries(text)

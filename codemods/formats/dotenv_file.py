"""Files of `NAME=value`, as Compose, Astro and `source` read them."""

import io

from dotenv.parser import parse_stream

from codemods.core.positions import Positions
from codemods.formats.entry import Entry, locate


def entries(text: str) -> list[Entry]:
    file, found, offset = Positions(text), [], 0
    for binding in parse_stream(io.StringIO(text)):
        written = binding.original.string
        if binding.key and not binding.error:
            span = locate(file, binding.value or "", offset + written.find("=") + 1)
            found.append(Entry((binding.key,), binding.value, span))
        offset += len(written)
    return found

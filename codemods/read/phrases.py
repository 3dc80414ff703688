"""Finding the watched phrases in a file of any kind."""

import re
from collections.abc import Mapping

from codemods.airflow.watched import PHRASES, Phrase
from codemods.core.positions import Positions
from codemods.facts.syntax import Located


def read_phrases(file: Positions, phrases: Mapping[Phrase, str] = PHRASES) -> tuple[Located, ...]:
    found = (
        Located(phrase, file.span_between(*match.span()))
        for phrase, ending in phrases.items()
        if phrase in file.text
        for match in re.finditer(re.escape(phrase) + ending, file.text)
    )
    return tuple(
        each for each in found if not file.lines[each.span.line - 1].lstrip().startswith(("#", "--"))
    )

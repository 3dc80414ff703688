"""pip's requirements and constraints files."""

from codemods.core.positions import Positions
from codemods.formats.entry import Entry, locate

INCLUDES = ("-r", "--requirement", "-c", "--constraint")


def entries(text: str) -> list[Entry]:
    """A requirement has no key, and a file or URL that an option includes has that option."""
    file, found = Positions(text), []
    for number, line in enumerate(file.lines):
        content = f" {line}".partition(" #")[0].partition("\t#")[0].strip().removesuffix("\\")
        option = next((each for each in INCLUDES if content.startswith(each)), "")
        value = content.removeprefix(option).partition(" --")[0].strip(" \t=\"'" if option else None)
        if value and not value.startswith("-"):
            found.append(
                Entry((option,) if option else (), value, locate(file, value, file.line_starts[number]))
            )
    return found

"""Options written out again, for a command line."""

from collections.abc import Iterator, Mapping
from typing import Any


def as_arguments(options: Mapping[str, Any]) -> Iterator[str]:
    for name, value in options.items():
        option = name.replace("_", "-")
        if isinstance(value, bool):
            yield f"--{option}" if value else f"--no-{option}"
        elif value is not None:
            yield from (f"--{option}={item}" for item in (value if isinstance(value, tuple) else [value]))

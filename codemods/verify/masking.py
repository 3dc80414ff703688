"""Keep secrets out of the report, which tends to end up in a CI log."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from msgspec.structs import replace

from codemods.verify.judge import Result
from codemods.verify.snapshots import Param

_SENSITIVE = re.compile(
    r"pass(word|wd|phrase)|secret|token|credential|authorization|(api|access|private)_?key|keyfile|_key$|_pwd$",
    re.IGNORECASE,
)
_SHORTEST = 5  # anything shorter would be found in ordinary text


class Mask:
    """Puts its name in place of each secret, so that two different ones still show as a difference."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        found = (each for name, value in environment.items() for each in _secrets(name, value))
        self._names = {value: name for name, value in found if len(value) >= _SHORTEST}
        self._pattern = re.compile("|".join(map(re.escape, sorted(self._names, key=len, reverse=True))))

    def result(self, result: Result) -> Result:
        differences = [
            replace(each, before=self.value(each.before), after=self.value(each.after))
            for each in result.differences
        ]
        return replace(
            result,
            differences=differences,
            unchecked=self.value(result.unchecked),
            notes=self.value(result.notes),
        )

    def value(self, value: Any) -> Any:
        match value:
            case str() if self._names:
                return self._pattern.sub(lambda match: f"<secret {self._names[match[0]]}>", value)
            case list():
                return [self.value(each) for each in value]
            case dict():
                return {self.value(key): self.value(each) for key, each in value.items()}
            case Param():
                return replace(value, default=self.value(value.default))
        return value


def _secrets(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """What has a sensitive name, also within JSON or a URI, and that name."""
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _secrets(f"{name}.{key}", each)
    elif isinstance(value, str):
        if _SENSITIVE.search(name):
            yield name, value
        with contextlib.suppress(ValueError):
            if value.startswith(("{", "[")):
                yield from _secrets(name, json.loads(value))
            elif "://" in value:
                uri = urlsplit(value)
                for password in (uri.password or "", unquote(uri.password or "")):
                    yield f"{name}.password", password
                yield from _secrets(name, dict(parse_qsl(uri.query)))

"""Keep supplied values and secrets out of the report, which tends to end up in a CI log.

Code can turn a value into any form, so no search for it is enough. Where the code read a supplied
value, the report shows only dates and words that are public anyway, and names the source of the rest.
"""

import base64
import contextlib
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlsplit

import msgspec

SENSITIVE = re.compile(
    r"pass(?!ed|ive|through)|pwd(?<!^pwd)(?<!oldpwd)|secret|token|credential|authorization|webhook|dsn"
    r"|(api|access|private)_?key|keyfile|_key$",
    re.IGNORECASE,
)
SHORTEST = 5  # Anything shorter would be found in ordinary text.
DATE = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:[+-]\d\d:\d\d)?)?|20\d{6}(?:T\d{6})?"
LETTER = r"\b(?:\w|[0-9a-fA-F]{2}|\d{3})\b"  # As text is spelt out, by characters or by their codes.
TOKEN = re.compile(rf"(?P<date>(?<!\w)(?:{DATE})(?!\w))|(?P<spelt>(?:{LETTER}\W+){{3,}}{LETTER})|\w+")
EXCEPTION = re.compile(r"(?:[A-Z][a-z]+)+(?:Error|Exception)")
WORD = re.compile(r"[^\W_]+")
HOLDS_TIMES = re.compile(r"(19|20)\d\d\W?\d\d\W?\d\d|^@\w+$|^(\S+ ){4}\S+$")
CONF = "conf"


class _Finder:
    """Finds whole values, as they are or in a common encoding."""

    def __init__(self, labels: Mapping[str, str], within_words: bool = False) -> None:
        self._labels = {form.lower(): label for text, label in labels.items() for form in _forms(text)}
        self.words = {
            word: label
            for text, label in labels.items()
            for word in WORD.findall(text.lower())
            if len(word) > 2
        }
        forms = "|".join(map(re.escape, sorted(self._labels, key=len, reverse=True))) or "(?!)"
        pattern = f"({forms})" if within_words else rf"(?<![\w.:-])({forms})(?![\w-]|[.:]\d)"
        self._pattern = re.compile(pattern, re.IGNORECASE)

    def split(self, text: str) -> Iterator[tuple[str, str | None]]:
        """Each piece, and its label if it is a value."""
        for index, piece in enumerate(self._pattern.split(text)):
            yield piece, self._labels.get(piece.lower(), "secret") if index % 2 else None


class Mask:
    def __init__(
        self,
        supplied: Mapping[str, str],
        conf: Mapping[str, Any],
        environment: Mapping[str, str],
        public_words: Callable[[], set[str]],
    ) -> None:
        """A source is `CONF` or a key of `supplied`, which is named as an environment variable."""
        self._parts = {name: dict(_parts_of_supplied(name, value)) for name, value in supplied.items()}
        if conf:
            self._parts[CONF] = {text: f"conf {key}" for key in conf for text in _texts(conf[key])}
        self._secrets = {
            text: f"secret {label}"
            for name, value in environment.items()
            for label, text in _secrets(name, value)
            if len(text) >= SHORTEST
        }
        self._public_words = public_words
        self._numbers: dict[str, dict[str, int]] = {}
        self._read: dict[frozenset[str], _Finder] = {}

    @property
    def sources(self) -> list[str]:
        return list(self._parts)

    @cached_property
    def _public(self) -> set[str]:
        return self._public_words()

    def value(self, value: Any, sources: Sequence[str] = ()) -> Any:
        """`sources` are those that the code had read when it made the value, the likeliest first."""
        sources = tuple(each for each in dict.fromkeys(sources) if each in self._parts)
        match value:
            case str():
                return self._text(value, sources)
            case list() if sources and len(value) > 3 and all(len(str(each)) <= 3 for each in value):
                return self.value(" ".join(map(str, value)), sources)
            case list():
                return [self.value(each, sources) for each in value]
            case dict():
                return {self.value(key, sources): self.value(each, sources) for key, each in value.items()}
            case msgspec.Struct():
                fields = {
                    name: getattr(value, name) for name in value.__struct_fields__ if name != "required"
                }
                masked = {name: self.value(each, sources) for name, each in fields.items()}
                return msgspec.structs.replace(value, **masked)
            case int() | float() if (text := self.value(str(value), sources)) != str(value):
                return text
        return value

    def _text(self, text: str, sources: tuple[str, ...]) -> str:
        if (key := frozenset(sources)) not in self._read:
            self._read[key] = _Finder(
                {part: label for name in sources for part, label in self._parts[name].items()}
            )
        read = self._read[key]
        pieces: list[str] = []
        for stretch, label in read.split(text):
            for piece, found in [(stretch, label)] if label else self._anywhere.split(stretch):
                pieces += [self._label(found, piece)] if found else self._allowed(piece, sources, read.words)
        return "".join(pieces)

    @cached_property
    def _anywhere(self) -> "_Finder":
        """Secrets, and the supplied values that the code may have got at in a way that was not seen."""
        unusual = {
            text: label
            for parts in self._parts.values()
            for text, label in parts.items()
            if len(text) >= SHORTEST and not self._public.issuperset(WORD.findall(text.lower()))
        }
        return _Finder(unusual | self._secrets, within_words=True)

    def _allowed(self, text: str, sources: tuple[str, ...], words: Mapping[str, str]) -> Iterator[str]:
        """The text, with a label for each stretch of words that may come from the sources."""
        if not sources:
            yield text
            return
        hides_dates = any(HOLDS_TIMES.search(part) for name in sources for part in self._parts[name])
        stretches: list[list[int]] = []
        for token in TOKEN.finditer(text):
            if token["date"] or token["spelt"]:
                hidden = [token] * bool(token["spelt"] or hides_dates)
            else:
                is_known = token[0].lower() in self._public or EXCEPTION.fullmatch(token[0])
                is_public = is_known and token[0].lower() not in words
                parts = [] if is_public else WORD.finditer(text, *token.span())
                hidden = [
                    each for each in parts if each[0].lower() in words or each[0].lower() not in self._public
                ]
            for each in hidden:
                if stretches and not WORD.search(text, stretches[-1][1], each.start()):
                    stretches[-1][1] = each.end()
                else:
                    stretches.append(list(each.span()))
        position = 0
        for start, end in stretches:
            start = max(start, position)
            if text[start:end].lower() not in words:  # A short piece of an encoded value may be a word.
                start -= _short_pieces(text[position:start][::-1])
                end = max(end + _short_pieces(text[end:]), position)
            known = words.get(text[start:end].lower())
            yield text[position:start] + self._label(known or _from(sources), text[start:end])
            position = end
        yield text[position:]

    def _label(self, label: str, text: str) -> str:
        """Numbered, so that two values from one source still show as a difference."""
        numbers = self._numbers.setdefault(label, {})
        number = numbers.setdefault(text, len(numbers) + 1)
        return f"<{label}>" if number == 1 else f"<{label} #{number}>"


def _short_pieces(text: str) -> int:
    """How far the text goes on in words of up to three characters, with no space."""
    match = re.match(r"(?:[-+/%=@#.]+[^\W_]{1,3}(?![^\W_]))+", text)
    return match.end() if match else 0


def _name(source: str) -> str:
    return source.replace("AIRFLOW_VAR_", "variable ").replace("AIRFLOW_CONN_", "connection ").lower()


def _from(sources: Sequence[str]) -> str:
    return f"from {_name(sources[0])}" + " or another" * (len(sources) > 1)


def _forms(text: str) -> set[str]:
    encoded = base64.b64encode(text.encode(errors="replace")).decode()
    forms = {text, quote(text, errors="replace"), quote(text, "", errors="replace"), json.dumps(text)[1:-1]}
    return forms | {
        quote_plus(text, errors="replace"),
        repr(text)[1:-1],
        encoded if len(text) >= SHORTEST else text,
    }


def _texts(value: Any) -> Iterator[str]:
    """Every key and leaf, also within a string of JSON."""
    if isinstance(value, dict | list):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _texts(each)
    elif value is not None and value != "":
        yield str(value)
        with contextlib.suppress(ValueError):
            if str(value).startswith(("{", "[")):
                yield from _texts(json.loads(value))


def _parts_of_supplied(source: str, value: str) -> Iterator[tuple[str, str]]:
    """Each text, and its label."""
    name, fields = _name(source), {"": value}
    with contextlib.suppress(ValueError):
        if name.startswith("connection") and value.startswith("{"):
            fields = {f".{key}": each for key, each in json.loads(value).items()}
        elif name.startswith("connection"):
            uri = urlsplit(value)
            parts = {
                "login": uri.username,
                "password": uri.password,
                "host": uri.hostname,
                "schema": uri.path[1:],
            }
            fields |= {f".{key}": unquote(each or "") for key, each in parts.items()}
            fields[".extra"] = json.dumps(dict(parse_qsl(uri.query)) or "").strip('"')
    return ((text, name + field) for field, each in fields.items() for text in _texts(each))


def _secrets(name: str, value: str) -> Iterator[tuple[str, str]]:
    """Of an inherited environment variable."""
    if SENSITIVE.search(name):
        yield from ((name, text) for text in _texts(value))
    with contextlib.suppress(ValueError):
        if password := urlsplit(value).password:
            yield from ((f"{name}.password", each) for each in (password, unquote(password)))

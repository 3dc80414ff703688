"""From a regular expression in .airflowignore to the globs that ignore the same files."""

import re
from itertools import product

_GROUP = re.compile(r"(?<!\\)\((?:\?:)?(?!\?)([^()]*)\)(\?)?(?![*+{])")
_ATOM = re.compile(r"(\\d|\\\W|\\_|\[(?:\w-\w|\w)+\]|[^\\\[\]()|^$*+?{}])([*+?]|\{\d\})?")
_ANYTHING = "\0"  # any run of characters, slashes included
_MOST_GLOBS = 8


def globs_for(regexp: str) -> list[str]:
    """Empty if there are none. A lone `.` is taken not to stand for a slash, and in `.py` for a dot."""
    globs: dict[str, None] = {}
    for alternative in _alternatives(regexp):
        at_start, at_end = alternative.startswith("^"), alternative.endswith("$")
        choices = _choices(alternative.removeprefix("^").removesuffix("$"), at_end)
        if not choices:
            return []
        for parts in product(*choices):
            text = _ANYTHING * (not at_start) + "".join(parts) + _ANYTHING * (not at_end)
            globs.update(dict.fromkeys(_spelled(re.sub(f"{_ANYTHING}+", _ANYTHING, text))))
            if len(globs) > _MOST_GLOBS:
                return []
    return list(globs) if all(map(_is_plain_path, globs)) else []


def _alternatives(regexp: str) -> list[str]:
    group = _GROUP.search(regexp)
    if group is None or regexp.count("|") + regexp.count(")?") >= _MOST_GLOBS:
        return regexp.split("|")
    before, after = regexp[: group.start()], regexp[group.end() :]
    options = group[1].split("|") + [""] * bool(group[2])
    return [each for option in options for each in _alternatives(before + option + after)]


def _choices(regexp: str, at_end: bool) -> list[list[str]]:
    """For each atom, the glob texts that it may stand for. Empty if one has none."""
    atoms = list(_ATOM.finditer(regexp))
    if "".join(atom[0] for atom in atoms) != regexp:
        return []
    choices = []
    for atom in atoms:
        text, repeat = _character(atom[1], regexp[atom.end() :]), atom[2] or "{1}"
        is_loose = atom is atoms[-1] and not at_end  # what follows a match does not matter
        if repeat in "*+" and atom[1] == ".":
            choices.append(["?" * (repeat == "+") + _ANYTHING])
        elif repeat in "*+?" and is_loose:
            choices.append([text * (repeat == "+")])
        elif repeat in "*+":
            return []
        else:
            choices.append(["", text] if repeat == "?" else [text * int(repeat[1])])
    return choices


def _character(atom: str, rest: str) -> str:
    if atom == ".":
        return "." if rest in ("py", "pyc") else "?"
    if atom == r"\d":
        return "[0-9]"
    character = atom.removeprefix("\\")
    return atom if character in "*?[]\\" else character


def _spelled(text: str) -> list[str]:
    """A glob's `*` stops at a slash, so a stretch in the middle takes one glob without and one with."""
    floats, is_open = text.startswith(_ANYTHING), text.endswith(_ANYTHING)
    first, *others = text.strip(_ANYTHING).split(_ANYTHING)
    if not first:
        return ["*"]
    globs = []
    for joints in product(("*", "*/**/*"), repeat=min(len(others), _MOST_GLOBS)):
        body = first + "".join(joint + part for joint, part in zip(joints, others, strict=False))
        body = "*" * floats + body + "*" * (is_open and not body.endswith("/"))
        globs.append("/" + body if not floats else "**/" + body if "/" in body.rstrip("/") else body)
    if not is_open and globs[0].endswith("/"):
        return [""]  # no path ends in a slash
    return globs


def _is_plain_path(glob: str) -> bool:
    return bool(glob) and "//" not in glob and glob == glob.rstrip() and "#" not in glob

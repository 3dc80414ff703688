"""The stretches of a change only speed the diff up. Right or wrong, the patch gives the new file."""

import random

import pytest
from projects import git

from codemods.core.hunks import hunks
from codemods.core.outcome import Change

LINES = (b"a\n", b"b\n", b"\n", b")\r\n", b"x\ry\n")


@pytest.mark.parametrize("are_right", [True, False])
def test_the_patch_applies(tmp_path, are_right):
    chance, patch, expected = random.Random(7), b"", {}
    for name in map(str, range(200)):
        old = chance.choices(LINES, k=chance.randint(1, 40))
        new, stretches = [], []
        for number, line in enumerate(old, 1):
            is_edited = number == 1 or chance.random() < 0.15
            lines = [b"new\n"] * chance.randint(number == 1, 3) if is_edited else [line]
            new += lines
            if is_edited:
                stretches.append((number, number, len(lines) - 1 if are_right else chance.randint(-3, 3)))
        before, expected[name] = (b"".join(lines)[: chance.choice((None, -1))] for lines in (old, new))
        (tmp_path / name).write_bytes(before)
        patch += f"--- a/{name}\n+++ b/{name}\n".encode()
        patch += b"".join(hunks(Change(name, before, expected[name], tuple(stretches))))

    git(tmp_path, "apply", input=patch)

    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == expected


def test_only_what_changed_is_marked():
    before = b"".join(b"%d\n" % number for number in range(1, 21))
    after = before.replace(b"\n10\n", b"\nten\nmore\n")

    assert b"".join(hunks(Change("f", before, after, ((10, 10, 1),)))) == (
        b"@@ -7,7 +7,8 @@\n 7\n 8\n 9\n-10\n+ten\n+more\n 11\n 12\n 13\n"
    )

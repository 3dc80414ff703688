"""Which quote new code may use inside an f-string."""

import pytest

from codemods.read.python.module import Module


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("x", ("", True)),
        ('f"{x}"', ("'", True)),
        ('f"{y:{x}}"', ("'", True)),
        ('f"{[y for y in z if x]}"', ("'", True)),
        ('f"""{f\'{x}\'}"""', ('"', True)),
        ("f\"{f'{x}'}\"", ('"', False)),
    ],
)
def test_the_quote_is_one_that_no_string_around_uses(code, expected):
    module = Module.parse("a.py", code)
    assert module.quoting(*module.unbound["x"]) == expected

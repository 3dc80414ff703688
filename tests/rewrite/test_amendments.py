"""The guard of deployment files refuses a result in which more changed than was meant."""

import pytest

from codemods.core.edits import Amend
from codemods.core.outcome import Change
from codemods.core.spans import Span
from codemods.files.source import digest
from codemods.rewrite.file import rewrite
from codemods.rewrite.job import Job

YAML = "# ours\nweb:\n  port: 80\n  host: a\n"
INI = "[web]\nport = 80\n[core]\nhost = a\n"


def result(folder, name, text, span, new, sets=()):
    path = folder / name
    path.write_text(text)
    edit = Amend(str(path), Span(*span), (new,), sets=sets)
    return rewrite(Job(str(path), digest(text.encode()), "3.3", (), (), (), {"config": [edit]}, False))


@pytest.mark.parametrize(
    ("name", "text", "span", "new", "sets", "fault"),
    [
        ("a.yaml", YAML, (3, 8, 3, 10), "[", (), "no longer parse"),
        ("a.yaml", YAML, (1, 0, 2, 0), "", (), "lose a comment"),
        ("a.yaml", YAML, (5, 0, 5, 0), "  port: 81\n", (), "line 3 would change too"),
        ("a.yaml", YAML, (4, 0, 4, 0), "api:\n", (), "line 4 would change too"),
        ("a.cfg", INI, (3, 0, 4, 0), "", (), "line 4 would change too"),
        ("a.cfg", INI, (3, 0, 3, 0), "  workers = 2\n", (), "line 2 would change too"),
        ("a.cfg", INI, (5, 0, 5, 0), "workers = 2\n", ("web", "workers"), "not set web.workers"),
    ],
)
def test_a_harmful_amendment_is_refused(tmp_path, name, text, span, new, sets, fault):
    assert fault in result(tmp_path, name, text, span, new, sets).cause


def test_an_intended_one_is_not(tmp_path):
    change = result(tmp_path, "a.cfg", INI, (3, 0, 3, 0), "workers = 2\n", ("web", "workers"))
    assert isinstance(change, Change) and b"80\nworkers = 2\n[core]" in change.after

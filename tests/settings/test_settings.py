import json

import pytest
from harness import findings, invoke, write_files
from projects import FIXABLE, repository, with_cleanup

from codemods.airflow import TARGETS


def table(text):
    return f"[tool.airflow-codemods]\n{text}\n"


def rules_found(folder, *arguments):
    return {each["rule"] for each in findings(folder, *arguments)}


def test_settings_are_found_above_the_named_path(tmp_path):
    write_files(tmp_path, {"pyproject.toml": table('ignore = ["imports"]'), "a/dags/x.py": with_cleanup()})
    write_files(tmp_path, {"a/pyproject.toml": "[tool.ruff]\n"})
    assert rules_found(tmp_path / "a/dags", "x.py") == {"teardown"}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--select", "imports"], {"imports"}),
        (["--extend-select", "imports"], {"imports", "teardown"}),
        (["--ignore", "teardown"], set()),
    ],
)
def test_options_override_the_file(tmp_path, options, expected):
    write_files(tmp_path, {"pyproject.toml": table('ignore = ["imports"]'), "x.py": with_cleanup()})
    assert rules_found(tmp_path, ".", *options) == expected


def test_target_comes_from_the_file_unless_given(tmp_path):
    write_files(tmp_path, {"pyproject.toml": table('target = "3.0"'), "x.py": FIXABLE})
    assert "for Airflow 3.0" in invoke(tmp_path, "check", ".").stdout
    assert "for Airflow 3.2" in invoke(tmp_path, "check", ".", "--target", "3.2").stdout


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (table("exlude = []"), "Did you mean 'exclude'?"),
        (table("typed_params = true"), "Did you mean 'typed-params'?"),
        (table('select = ["shedule"]'), "Did you mean 'schedule'?"),
        (table('per-file-ignores = {"a.py" = ["param"]}'), "Did you mean 'params'?"),
        (table('schedules = "airflow-3"'), "Did you mean 'airflow3'?"),
        (table('select = "imports"'), "select: Expected `array`"),
        (table("target = 3.1"), "target: Expected `str"),
        (table('target = "4.0"'), "target must be one of"),
        (table("select = ["), "cannot read"),
        ("[tool.airflow_codemods]\n", "is spelt [tool.airflow-codemods]"),
    ],
)
def test_a_mistake_is_explained_and_nothing_is_rewritten(tmp_path, text, complaint):
    write_files(tmp_path, {"pyproject.toml": text, "x.py": FIXABLE})
    result = invoke(tmp_path, "fix", ".")
    assert result.exit_code == 2
    assert "pyproject.toml: " in result.stderr and complaint in result.stderr
    assert (tmp_path / "x.py").read_text() == FIXABLE


def test_patterns_start_at_the_settings_file(tmp_path):
    settings = table('exclude = ["/old"]\nper-file-ignores = {"frozen_*.py" = ["imports"]}')
    names = ("team/old/a.py", "team/dags/frozen_b.py", "team/dags/c.py", "old/d.py", "frozen_e.py")
    repository(tmp_path, {"team/pyproject.toml": settings, **dict.fromkeys(names, FIXABLE)})
    assert {each["path"] for each in findings(tmp_path)} == {"team/dags/c.py", "old/d.py", "frozen_e.py"}
    assert invoke(tmp_path, "check", "team/old/a.py").exit_code == 0


def test_each_repository_keeps_its_own_settings(tmp_path):
    repository(tmp_path / "one", {"pyproject.toml": table('target = "3.0"'), "x.py": FIXABLE})
    repository(tmp_path / "two", {"pyproject.toml": table('ignore = ["imports"]'), "x.py": FIXABLE})
    for paths in (["one", "two"], ["."], [".", "one"]):
        document = json.loads(invoke(tmp_path, "check", *paths, "--format", "json").stdout)
        assert [(each["path"], each["target"]) for each in document["projects"]] == [
            ("one", "3.0"),
            ("two", TARGETS[-1]),
        ]
        assert [each["path"] for each in document["findings"]] == ["one/x.py"]
    rows = [line.split() for line in invoke(tmp_path, "check", ".").stdout.splitlines()]
    assert ["one", "3.0", "1", "0", "1", "0", "-", "0"] in rows

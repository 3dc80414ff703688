import json
import re
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest
from harness import findings, invoke, write_files
from markdown_it import MarkdownIt
from projects import BROKEN, FIXABLE, MANUAL, with_cleanup

AWKWARD_PATH = "a,b: 100% <b>|`x`_[y](z)_\n::error::é.py"
AWKWARD_ID = "delete_<img src=x>|**@team**\n::error::\x1b[2J"


@pytest.fixture
def project(tmp_path):
    dag = with_cleanup().replace('"delete_sandbox"', repr(AWKWARD_ID + "_sandbox"))
    stale = "x = 1  # airflow-codemods: ignore[params]\n"
    write_files(tmp_path, {AWKWARD_PATH: MANUAL, "dag.py": dag, "broken.py": BROKEN, "stale.py": stale})
    assert any(AWKWARD_ID in each["message"] for each in findings(tmp_path))
    return tmp_path


def output(folder, name, command="check"):
    return invoke(folder, command, ".", "--format", name).stdout


def test_json_has_its_promised_keys(project):
    document = json.loads(output(project, "json"))
    assert {"path", "line", "column", "rule", "message", "fixable", "severity"} <= document["findings"][
        0
    ].keys()
    assert document["findings"][0]["path"] == AWKWARD_PATH
    assert [each["path"] for each in document["errors"]] == ["broken.py"]


def test_sarif_is_valid(project):
    schema = json.loads((Path(__file__).parent.parent / "data/sarif-2.1.0.schema.json").read_bytes())
    document = json.loads(output(project, "sarif"))
    jsonschema.validate(document, schema)
    [run] = document["runs"]
    uri = run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert unquote(uri) == AWKWARD_PATH and re.fullmatch(r"[\w%./-]+", uri, re.ASCII)
    assert {each["ruleId"] for each in run["results"]} == {
        each["id"] for each in run["tool"]["driver"]["rules"]
    }
    assert run["invocations"][0]["executionSuccessful"] is False


def test_each_annotation_is_one_command(project):
    commands = [
        re.fullmatch(r"::(error|notice) ([^:]*)::(.*)", line)
        for line in output(project, "github").split("\n")[:-1]
    ]
    assert all(commands) and len(commands) == len(findings(project)) + 1
    files = {unquote(dict(pair.split("=", 1) for pair in each[2].split(","))["file"]) for each in commands}
    assert files == {AWKWARD_PATH, "dag.py", "broken.py", "stale.py"}


def test_gitlab_fingerprints_are_unique_and_survive_moved_lines(tmp_path):
    source = f"{MANUAL}\ndef f():\n    from airflow.models import SlaMiss\n"
    write_files(tmp_path, {"a.py": source})
    before = json.loads(output(tmp_path, "gitlab"))
    write_files(tmp_path, {"a.py": "import os\n" + source})
    after = json.loads(output(tmp_path, "gitlab"))
    assert [each["fingerprint"] for each in before] == [each["fingerprint"] for each in after]
    assert len({each["fingerprint"] for each in after}) == 2
    assert after[0]["location"] == {"path": "a.py", "lines": {"begin": 2}}


def test_markdown_keeps_text_as_text(project):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(output(project, "markdown"))
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text"}
    texts = [child.content for child in inline]
    assert AWKWARD_PATH.replace("\n", "\\n") + ":1" in texts
    assert not any("@team" in text for text in texts)


def test_markdown_fits_in_a_comment(tmp_path):
    write_files(tmp_path, {f"d{number}.py": f"# TODO(airflow3): {'_' * number * 9}" for number in range(400)})
    document = output(tmp_path, "markdown")
    assert len(document) < 65_536 and "more are left out" in document


def test_text_sends_no_control_character_to_the_terminal(project):
    lines = output(project, "text").split("\n")
    assert all(line.isprintable() and not line.startswith("::") for line in lines)


def test_what_fix_rewrote_is_no_longer_annotated(tmp_path):
    write_files(tmp_path, {"a.py": FIXABLE})
    assert output(tmp_path, "github", "fix") == ""


def test_output_goes_to_a_file(project):
    result = invoke(project, "check", ".", "--format", "gitlab", "--output", "quality.out")
    assert result.stdout == "" and json.loads((project / "quality.out").read_text())
    assert "cannot write" in invoke(project, "check", ".", "--output", "missing/report.txt").stderr

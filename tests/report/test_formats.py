import json
import re
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest
from harness import findings, invoke, write_files
from markdown_it import MarkdownIt
from projects import BROKEN, FIXABLE, MANUAL, repository, with_cleanup

from codemods.cli.group import FORMATS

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


@pytest.mark.parametrize("start", ["repo", "repo/dags/finance", "repo/docs", "."])
def test_ci_paths_start_at_the_repository_wherever_the_command_runs(tmp_path, start):
    dags = repository(tmp_path / "repo", {"dags/finance/a.py": MANUAL, "docs/x.md": ""}) / "dags"

    def told(name):
        return invoke(tmp_path / start, "check", str(dags), "--format", name).stdout

    assert told("github").startswith("::error file=dags/finance/a.py,")
    assert json.loads(told("gitlab"))[0]["location"]["path"] == "dags/finance/a.py"
    assert '"uri":"dags/finance/a.py"' in told("sarif") and "| dags/finance/a.py" in told("markdown")


def test_sarif_has_what_code_scanning_reads(tmp_path):
    def run_after(header):
        write_files(tmp_path, {"a.py": f"{header}# TODO(airflow3): {{0}}\n# TODO(airflow3): {{0}}\n"})
        return json.loads(output(tmp_path, "sarif"))["runs"][0]

    before, after = run_after(""), run_after("import os\n")
    [rule] = after["tool"]["driver"]["rules"]
    assert rule["shortDescription"]["text"] < rule["fullDescription"]["text"] and rule["help"]["text"]
    marks = [
        [r["partialFingerprints"]["primaryLocationLineHash"] for r in run["results"]]
        for run in (before, after)
    ]
    assert marks[0] == marks[1] and len(set(marks[0])) == 2
    assert after["results"][0]["message"]["text"].endswith("{{0}}")


def test_gitlab_shows_a_file_that_could_not_be_read(project):
    first = json.loads(output(project, "gitlab"))[0]
    assert (first["severity"], first["location"]["path"]) == ("blocker", "broken.py")


@pytest.mark.parametrize("command", ["check", "fix"])
def test_no_report_quotes_a_secret(tmp_path, command):
    dag = """
        from airflow.models import SlaMiss; login = dict(password="LEAK1")
        from airflow.operators.bash import BashOperator
        URL = "postgresql://etl:LEAK2@db/prod"
        BashOperator(task_id="a", bash_command="curl -u me:LEAK3 http://web/api/v1/dags {{ next_ds }}")
        print(SlaMiss)
    """
    compose = """
        services:
          scheduler:
            image: apache/airflow:2.9.0
            command: bash -c "airflow db init && airflow users create -u a -p LEAK4 && airflow scheduler"
            environment:
              - AIRFLOW__WEBSERVER__SECRET_KEY=LEAK5
              - AIRFLOW__CORE__SQL_ALCHEMY_CONN=postgresql://a:LEAK6@db/airflow
    """
    script = "airflow dags backfill d --conf LEAK7\nairflow db init; export OTHER=LEAK8\n"
    files = {"dags/a.py": dag, "docker-compose.yml": compose, "start.sh": script}
    files[".env"] = "AIRFLOW__CORE__ENABLE_XCOM_PICKLING=True # LEAK9\n"
    for name in FORMATS[: None if command == "check" else -1]:
        write_files(tmp_path, files)
        told = invoke(tmp_path, command, ".", "--verbose", "--format", name).output
        assert "a.py" in told and re.findall(r"LEAK\d", told) == [], name

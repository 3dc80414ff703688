import contextlib
import json
import os
import signal
import subprocess
import sys
from functools import partial

import pytest
from harness import invoke, read_files, write_files
from projects import BROKEN, FIXABLE, MANUAL, git, repository, with_cleanup

COMMAND = [sys.executable, "-m", "codemods"]


@pytest.mark.parametrize(
    ("source", "codes"), [("", (0, 0, 0)), (FIXABLE, (1, 1, 0)), (MANUAL, (1, 0, 1)), (BROKEN, (2, 2, 2))]
)
def test_exit_codes(tmp_path, source, codes):
    write_files(tmp_path, {"a.py": source})
    assert invoke(tmp_path, "check", ".", "--exit-zero").exit_code == (2 if 2 in codes else 0)
    assert tuple(invoke(tmp_path, command, ".").exit_code for command in ("check", "diff", "fix")) == codes


def test_text_shows_the_code_and_concise_does_not(tmp_path):
    write_files(tmp_path, {"a.py": MANUAL})
    assert (
        f"1 | from airflow.models import SlaMiss\n       | {'^' * 34}\n"
        in invoke(tmp_path, "check", ".").stdout
    )
    assert " | " not in invoke(tmp_path, "check", ".", "--format", "concise").stdout


def test_what_differs_is_told_before_and_after_the_fix(tmp_path):
    write_files(tmp_path, {"a.py": with_cleanup(), "b.py": MANUAL})
    [differs] = filter(
        None,
        (
            f["differs"]
            for f in json.loads(invoke(tmp_path, "check", ".", "--format=json").stdout)["findings"]
        ),
    )
    assert differs.rpartition(". ")[2] in invoke(tmp_path, "check", ".").stdout
    output = invoke(tmp_path, "fix", ".").stdout
    assert "Rewritten:\na.py:" in output and "Now differs on purpose:\na.py:" in output
    assert differs in output and "Left for a person:\nb.py:1:1" in output


def test_a_thousand_findings_end_in_what_to_do_next(tmp_path):
    write_files(tmp_path, {f"d{number}.py": MANUAL + FIXABLE for number in range(500)})
    end = "\n".join(invoke(tmp_path, "check", ".").stdout.splitlines()[-16:])
    assert "500 findings left for a person" in end
    assert "airflow-codemods fix ." in end and "--update-baseline" in end


@pytest.mark.parametrize("start", ["project", "project/dags", "project/docs", ".", "other"])
def test_the_patch_applies_wherever_it_was_made(tmp_path, start):
    files = {
        "dags/a b.py": FIXABLE.rstrip(),
        'dags/é".py': FIXABLE.replace("\n", "\r\n").encode(),
        "docs/x.md": "",
    }
    project = repository(tmp_path / "project", files)
    (tmp_path / "other").mkdir()
    result = invoke(tmp_path / start, "diff", str(project / "dags"))
    git(project, "apply", input=result.stdout_bytes)
    assert invoke(project, "check", ".").exit_code == 0
    assert ("run `git apply` there" in result.stderr) == (start != "project")


def test_the_patch_applies_outside_a_repository(tmp_path):
    write_files(tmp_path, {"dags/a.py": FIXABLE})
    git(tmp_path, "apply", input=invoke(tmp_path, "diff", "dags").stdout_bytes)
    assert invoke(tmp_path, "check", ".").exit_code == 0


def test_stdin_stands_in_for_a_file_of_the_project(tmp_path):
    settings = '[tool.airflow-codemods]\nper-file-ignores = {"frozen.py" = ["imports"]}'
    write_files(tmp_path, {"pyproject.toml": settings, "dags/a.py": MANUAL})
    before = read_files(tmp_path)

    def piped(command, name, text=FIXABLE):
        return invoke(tmp_path, command, "-", "--stdin-filename", name, input=text)

    assert (
        "dags/a.py:1:1" in piped("check", "dags/a.py").stdout
        and "SlaMiss" not in piped("check", "dags/a.py").stdout
    )
    assert piped("fix", "dags/new.py").stdout == FIXABLE.replace("airflow.", "airflow.providers.standard.")
    assert "+++ b/dags/a.py" in piped("diff", "dags/a.py").stdout
    assert piped("fix", "dags/frozen.py").stdout == FIXABLE
    broken = piped("fix", "dags/a.py", BROKEN)
    assert (broken.exit_code, broken.stdout) == (2, BROKEN)
    assert read_files(tmp_path) == before
    assert invoke(tmp_path, "check", "-", input="").exit_code == 2


def on_a_terminal(folder, **environment):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    command, output = [*COMMAND, "check", ".", "--no-cache"], b""
    with subprocess.Popen(command, cwd=folder, stdout=theirs, stderr=theirs, env=os.environ | environment):
        os.close(theirs)
        with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
            while chunk := terminal.read(4096):
                output += chunk
    return output.decode()


def test_progress_and_colour_are_for_a_terminal(tmp_path):
    write_files(tmp_path, {f"d{number}.py": MANUAL for number in range(60)})
    output = on_a_terminal(tmp_path, NO_COLOR="")
    assert "60/60" in output and "\x1b[31m" in output
    assert "\x1b[31m" not in on_a_terminal(tmp_path, NO_COLOR="1")
    piped = subprocess.run([*COMMAND, "check", ".", "--no-cache"], cwd=tmp_path, capture_output=True)
    assert piped.stderr == b"" and b"\x1b" not in piped.stdout


def test_an_answer_is_passed_on_to_the_next_command(tmp_path, monkeypatch):
    monkeypatch.setattr("codemods.cli.questions.can_ask", lambda: True)
    dag = "import datetime\nfrom airflow import DAG\nDAG('a', start_date=datetime.datetime(2020, 1, 1))\n"
    write_files(tmp_path, {"a.py": dag})
    told = invoke(tmp_path, "fix", ".", "--target", "3.1", input="no\n").stdout
    assert "verify . --target=3.1 --no-catchup-by-default --before HEAD" in told


def test_the_shell_completes_rule_names():
    typed = {"COMP_WORDS": "airflow-codemods check --select imports,tear", "COMP_CWORD": "3"}
    environment = os.environ | typed | {"_AIRFLOW_CODEMODS_COMPLETE": "bash_complete"}
    assert subprocess.run(COMMAND, env=environment, capture_output=True).stdout == b"plain,imports,teardown\n"


def test_a_misspelt_rule_gets_a_suggestion(tmp_path):
    assert "Did you mean 'teardown'?" in invoke(tmp_path, "rules", "teardwon").stderr
    assert "Before:" in invoke(tmp_path, "rules", "teardown").stdout


@pytest.mark.parametrize("arguments", [["--help"], ["check", "."]])
def test_help_and_a_warm_check_import_nothing_heavy(tmp_path, arguments):
    write_files(tmp_path, {"a.py": with_cleanup()})
    invoke(tmp_path, "check", ".")
    command = [sys.executable, "-X", "importtime", "-m", "codemods", *arguments]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported and imported.isdisjoint({"libcst", "jinja2", "codemods.model"})


def test_a_closed_pipe_is_no_finding(tmp_path):
    write_files(tmp_path, {"a.py": MANUAL})
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*COMMAND, "check", "."], cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


def test_an_interrupt_is_no_finding(tmp_path):
    command = [*COMMAND, "check", "-", "--stdin-filename", "a.py"]
    heed_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, preexec_fn=heed_interrupts, **pipes) as process:
        process.stdin.write(b"#" * 2_000_000)  # more than a pipe holds, so the command has started reading
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate()
    assert process.returncode == 130 and b"Traceback" not in errors

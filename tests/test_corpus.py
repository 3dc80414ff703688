"""Every corpus case, without Airflow. `python tests/update_corpus.py` writes the expected files."""

import shutil

import pytest
from corpus_cases import load_cases
from harness import findings, invoke, migrate_case, read_files

pytestmark = pytest.mark.parametrize("case", load_cases(), ids=lambda case: case.name)


def is_open(finding):
    return not finding["fixable"] and finding["severity"] != "modernize"


def test_output_is_exact_and_stable(case, tmp_path):
    folder, report = migrate_case(case, tmp_path)
    assert read_files(folder) == read_files(case.after)
    expected = case.folder / "report.txt"
    assert report == (expected.read_text() if expected.exists() else "")

    left = findings(folder, ".", *case.arguments)
    assert [each for each in left if each["fixable"]] == []
    assert any(map(is_open, left)) == case.manual
    assert invoke(folder, "fix", ".", *case.arguments).exit_code == int(case.manual)
    assert read_files(folder) == read_files(case.after)


def test_check_still_lists_what_fix_left_open(case, tmp_path):
    before = findings(shutil.copytree(case.before, tmp_path / "before" / "dags"), ".", *case.arguments)
    after = findings(shutil.copytree(case.after, tmp_path / "after" / "dags"), ".", *case.arguments)

    def open_rules(found):
        return {(each["path"], each["rule"]) for each in found if is_open(each)}

    assert open_rules(before) <= open_rules(after)

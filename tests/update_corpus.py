"""Write `after/` and `report.txt` for the corpus cases whose names start with an argument, or for all.

Read the resulting git diff as a review: it is the tool's own output.
"""

import shutil
import sys
import tempfile

from corpus_cases import load_cases
from harness import migrate_case, read_files

if __name__ == "__main__":
    for case in load_cases():
        if case.name.startswith(tuple(sys.argv[1:]) or ""):
            with tempfile.TemporaryDirectory() as scratch:
                folder, report = migrate_case(case, scratch)
                shutil.rmtree(case.folder / "after", ignore_errors=True)
                if read_files(folder) != read_files(case.before):
                    shutil.copytree(folder, case.folder / "after")
            (case.folder / "report.txt").unlink(missing_ok=True)
            if report:
                (case.folder / "report.txt").write_text(report)

import os
import re
import subprocess
import sys
from pathlib import Path

from support.lab import query

from flavorwatch.simulate.orange import STAGES

ROOT = Path(__file__).parents[2]


def test_the_tutorial_leads_from_runs_to_predictions_and_the_python_examples_run(tmp_path):
    script = "".join(re.findall(r"```sh\n([^`]+)```", (ROOT / "docs/tutorial.md").read_text()))
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    ended = subprocess.run(
        ["sh", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stderr
    asked = "SELECT plausible_labels FROM predictions JOIN runs USING (run_id) ORDER BY sample_id"
    sets = query(tmp_path / "practice/ledger", asked)
    assert all(
        stage in labels and len(labels) <= 2 for stage, (labels,) in zip(STAGES, sets, strict=True)
    )
    assert (tmp_path / "practice/ledger/board/index.html").exists()

    examples = "".join(re.findall(r"```python\n([^`]+)```", (ROOT / "docs/python.md").read_text()))
    command = [sys.executable, "-c", examples]
    ended = subprocess.run(command, cwd=tmp_path / "practice", capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr

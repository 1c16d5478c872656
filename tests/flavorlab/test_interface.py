import re
import subprocess
import sys
from pathlib import Path

from sklearn.base import is_classifier, is_regressor
from support import orchard

import flavorlab

MANUAL = Path(__file__).parents[2] / "docs" / "reference" / "training.md"


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    orchard.write_table(tmp_path / "fruit.csv")
    (example,) = re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.S)
    names = {}
    exec(example, names)
    assert names["bundle"].manifest.predictors[0].accuracy["r2"] > 0.3
    assert (tmp_path / "flavor" / "report.html").is_file()
    assert is_classifier(names["forest"])


def test_names_load_on_first_use():
    code = "import sys, flavorlab; print('sklearn' in sys.modules, 'train' in dir(flavorlab))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False True\n"
    assert is_regressor(flavorlab.DefaultRegressor())
    assert is_classifier(flavorlab.DefaultClassifier())

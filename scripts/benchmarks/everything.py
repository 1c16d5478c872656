"""Run every benchmark in turn, for the figures of docs/benchmarks.md. It takes about two hours.

The two that compare with R need Rscript on the PATH, with BGLR and huge.
"""

import subprocess
import sys
from pathlib import Path

BENCHMARKS = (
    *("service", "signal_path", "reading", "scaling", "large_run", "queries", "growth", "board"),
    *("scoring", "tables", "gibbs", "perceptron", "stars", "commands", "studies"),
    *("crowded_peaks", "hidden_components", "screen", "screen_oils", "off_flavors", "review"),
)

if __name__ == "__main__":
    failed = []
    for name in sys.argv[1:] or BENCHMARKS:
        print(f"## {name}.py\n", flush=True)
        if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")]).returncode:
            failed.append(name)
    sys.exit(f"These failed: {', '.join(failed)}" if failed else 0)

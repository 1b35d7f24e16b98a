"""`make demo`: the support agent's release passes, and a change that breaks a tool is blocked."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLE = Path(__file__).parent / "support"
OUT = Path("agenteval-results/demo").absolute()


def gate(folder, *options):
    print(f"$ agenteval run {' '.join(options)}".rstrip(), flush=True)
    return subprocess.run([sys.executable, "-m", "agenteval_action", "run", *options], cwd=folder).returncode


def main():
    with tempfile.TemporaryDirectory() as scratch:
        agent = Path(shutil.copytree(EXAMPLE, Path(scratch) / "support", ignore=shutil.ignore_patterns("*-results")))
        print("1. The release. Its scores become the baseline.\n")
        released = gate(agent, "--out", "v1.0")

        print('\n2. A pull request renames the orders\' "total" to "amount", and misses one use of it.\n')
        tools = agent / "tools.py"
        tools.write_text(tools.read_text().replace('"total":', '"amount":'))
        changed = gate(agent, "--baseline", "v1.0/baseline.json")

        shutil.copytree(agent / "agenteval-results", OUT, dirs_exist_ok=True)
    print(f"\nThe release exited with {released} and the pull request with {changed}.")
    print(f"The PR comment is {OUT / 'summary.md'}, and report.html is beside it.")
    return 0 if (released, changed) == (0, 1) else 1


if __name__ == "__main__":
    sys.exit(main())

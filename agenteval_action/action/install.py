"""Builds the action's private environment: `python -I install.py LOCK`. It has only the standard library to use."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


def install(lock: Path, parent: Path) -> Path:
    """Return the environment's interpreter. Later uses of the action in one job find it ready."""
    identity = hashlib.sha256(f"{CHECKOUT}{sys.version}".encode() + lock.read_bytes()).hexdigest()[:12]
    home = parent / f"agenteval-python-{identity}"
    ready = home / "ready"
    if not ready.exists():
        venv.create(home, clear=True, symlinks=os.name != "nt")
        packages = next(home.rglob("site-packages"))
        # The caller's own environment may have no pip. The interpreter that it was made from has.
        # Before Python 3.11, the path to that one is the environment's own link to it.
        base = Path(sys._base_executable).resolve()  # type: ignore[attr-defined]
        pip = [str(base), "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        exact = ["--require-hashes", "--no-deps", "--only-binary=:all:", "--requirement", str(lock)]
        # Compiling every module would take longer than compiling those that a run imports.
        place = ["--no-compile", "--no-user", "--target", str(packages)]
        settings = {"PIP_REQUIRE_VIRTUALENV": "0", "PIP_ROOT_USER_ACTION": "ignore", "PIP_CONSTRAINT": os.devnull}
        subprocess.run([*pip, *exact, *place], env={**os.environ, **settings}, check=True)
        # The code runs from the action's checkout, so no wheel is built.
        (packages / "agenteval_action.pth").write_text(f"import sys; sys.path.append({str(CHECKOUT)!a})\n")
        ready.touch()
    return home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def main() -> int:
    try:
        python = install(CHECKOUT / "requirements" / sys.argv[1], Path(os.environ["RUNNER_TEMP"]))
    except subprocess.CalledProcessError:
        print(
            "::error title=AgentEval::pip could not install the action's dependencies; its message is above. "
            "The runner needs pip, and PyPI or a mirror named in PIP_INDEX_URL."
        )
        return 2
    with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8") as outputs:
        outputs.write(f"python={python.as_posix()}\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())

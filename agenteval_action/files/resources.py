"""Files that ship with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent

# Inside the package in a wheel, and beside it in a checkout, which is how the action runs.
TEMPLATES = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"

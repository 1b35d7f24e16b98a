import re

import pytest

from agenteval_action import limits
from tests.support import ROOT


@pytest.mark.parametrize("name", [name for name in vars(limits) if name.isupper() and name != "MB"])
def test_the_manual_states_each_limit(name):
    value = getattr(limits, name)
    figure = f"{value // limits.MB} MB" if name.endswith("_BYTES") else f"{value:,.0f}"
    assert re.search(rf"\|.* {figure} [^|]*\|\n", (ROOT / "docs/limits.md").read_text(encoding="utf-8"))

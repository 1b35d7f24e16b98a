"""The file of accepted drops, which lies beside the suite and is reviewed with it."""

import re
from dataclasses import asdict
from pathlib import Path

import yaml

from agenteval_action.files.disk import write_atomically
from agenteval_action.files.validation import validate
from agenteval_action.files.yaml_text import read_yaml
from agenteval_action.model.results import AcceptedDrop
from agenteval_action.suite.case_files import yaml_entries

_HEADER = "# Written by `agenteval accept`. An entry lapses when a new baseline replaces the one that it names.\n"


class _Dumper(yaml.SafeDumper):
    """Quotes text that only our reader would take for a number, such as `1e5`."""


_Dumper.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[-.\d]+[eE][-+]?\d+$"), list("-.0123456789"))


def accepted_path(suite_path: Path) -> Path:
    return suite_path.with_name(f"{suite_path.stem}.accepted.yml")


def load_accepted(suite_path: Path) -> list[AcceptedDrop]:
    path = accepted_path(suite_path)
    entries = yaml_entries(read_yaml(path), []) if path.exists() else ()
    return [validate(AcceptedDrop, entry.data, entry.locate) for entry in entries]


def save_accepted(suite_path: Path, drops: list[AcceptedDrop]) -> None:
    entries = yaml.dump(
        [asdict(drop) for drop in drops], Dumper=_Dumper, allow_unicode=True, sort_keys=False, default_flow_style=None
    )
    write_atomically(accepted_path(suite_path), _HEADER + entries)

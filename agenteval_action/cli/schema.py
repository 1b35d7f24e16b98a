"""`agenteval schema`."""

import argparse
import json
from collections.abc import Mapping

from agenteval_action.authoring.editor_schema import suite_schema


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Save it, and start the suite with: # yaml-language-server: $schema=agenteval.schema.json"


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    print(json.dumps(suite_schema(), indent=2))
    return 0

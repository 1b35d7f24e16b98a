"""A real small model behind Ollama on loopback, for the tests marked `live`.

The first use installs Ollama with micromamba and downloads 3.4 GB of weights, into AGENTEVAL_LOCAL_MODEL_DIR or else
.tools/local-model. Later uses only start the server.
"""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import requests

from tests.support import ROOT

WEIGHTS = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
NAME = "smollm2"
MODEL = f"openai/{NAME}"  # as litellm names it
CONTEXT_TOKENS = 4096

# ChatML, which the model was tuned on. Ollama offers tools only if the template mentions them.
MODELFILE = """FROM ./smol
PARAMETER num_ctx %d
PARAMETER num_thread 1
PARAMETER stop <|im_end|>
TEMPLATE \"\"\"{{ if or .System .Tools }}<|im_start|>system
{{ .System }}{{ if .Tools }}
You can call these functions: <tools>{{ json .Tools }}</tools>
To call one, write only: <tool_call>[{"name": "function_name", "arguments": {"argument": "value"}}]</tool_call>
Once you have its result, answer in a sentence.{{ end }}<|im_end|>
{{ end }}{{ range .Messages }}{{ if eq .Role "assistant" }}<|im_start|>assistant
{{ .Content }}{{ if .ToolCalls }}<tool_call>[{{ range .ToolCalls -}}
{"name": "{{ .Function.Name }}", "arguments": {{ json .Function.Arguments }}}{{ end }}]</tool_call>{{ end }}<|im_end|>
{{ else if ne .Role "system" }}<|im_start|>user
{{ if eq .Role "tool" }}The function returned: {{ end }}{{ .Content }}<|im_end|>
{{ end }}{{ end }}<|im_start|>assistant
\"\"\"
"""


@contextmanager
def serve_local_model():
    """Yields the `api_base` of an OpenAI-compatible server that has MODEL."""
    home = Path(os.environ.get("AGENTEVAL_LOCAL_MODEL_DIR") or ROOT / ".tools/local-model").resolve()
    ollama = _install(home)
    host = f"127.0.0.1:{_free_port()}"
    environment = os.environ | {
        "HOME": str(home),  # Ollama writes a key pair there
        "OLLAMA_FLASH_ATTENTION": "0",
        "OLLAMA_HOST": host,
        "OLLAMA_MODELS": str(home / "models"),
        "OLLAMA_NO_CLOUD": "1",
    }
    with (home / "server.log").open("w") as log:
        server = subprocess.Popen([ollama, "serve"], env=environment, stdout=log, stderr=log)
    try:
        _wait_for(f"http://{host}", server)
        _create(home, ollama, environment)
        yield f"http://{host}/v1"
    finally:
        server.terminate()
        server.wait(30)


def _install(home):
    home.mkdir(parents=True, exist_ok=True)
    ollama = home / "ollama/bin/ollama"
    if not ollama.exists():
        create = ["micromamba", "create", "-y", "-p", home / "ollama", "-c", "conda-forge", "ollama=0.24.0=cpu*"]
        subprocess.run(create, check=True)
    if not all((home / "smol" / name).exists() for name in FILES):
        download = [Path(sys.executable).with_name("hf"), "download", WEIGHTS, *FILES, "--local-dir", home / "smol"]
        subprocess.run(download, check=True)
    return ollama


def _create(home, ollama, environment):
    text, built = MODELFILE % CONTEXT_TOKENS, home / "Modelfile.built"
    if not built.exists() or built.read_text() != text:
        (home / "Modelfile").write_text(text)
        create = [ollama, "create", NAME, "-q", "q8_0"]
        with (home / "create.log").open("w") as log:  # megabytes of progress bars
            subprocess.run(create, cwd=home, env=environment, stdout=log, stderr=log, check=True)
        built.write_text(text)


def _free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def _wait_for(url, server):
    deadline = time.monotonic() + 60
    while server.poll() is None and time.monotonic() < deadline:
        try:
            return requests.get(url, timeout=5).raise_for_status()
        except requests.ConnectionError:
            time.sleep(0.2)
    raise RuntimeError("Ollama did not start; see server.log in the model's folder")

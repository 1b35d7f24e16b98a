PYTHON ?= python3
BIN := .venv/bin
UV := .tools/uv/bin/uv
SLOW := act or sdk or browser or install or faults
LOCK := $(UV) pip compile --quiet --universal --python-version 3.10 --no-header --no-annotate

.PHONY: demo test test-slow test-live lint format bench lock

demo: .venv-demo/ready
	@.venv-demo/bin/python examples/demo.py

test: .venv/ready
	$(BIN)/pytest -q -n auto -m "not ($(SLOW) or live)"

test-slow: .venv/ready .venv-sdk/ready
	$(BIN)/pytest -q -n auto -m "$(SLOW)"

test-live: .venv/ready .venv-sdk/ready
	$(BIN)/pytest -q -s -m live

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/ready
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

bench: .venv/ready
	$(BIN)/python -m benchmarks.speed

lock: $(UV)
	$(LOCK) --generate-hashes pyproject.toml -o requirements/action.txt
	$(LOCK) --generate-hashes pyproject.toml --extra llm -c requirements/action.txt -o requirements/llm.txt
	$(LOCK) requirements/dev.in -o requirements/dev.txt
	$(LOCK) requirements/sdk.in -o requirements/sdk.txt

$(UV):
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/pip install --quiet uv

environment = $(UV) venv --quiet --allow-existing --python $(PYTHON) $(@D) \
	&& $(UV) pip install --quiet --compile-bytecode --python $(@D) -r $< $(1) && touch $@

.venv/ready: requirements/dev.txt pyproject.toml | $(UV)
	$(call environment,-e .)

.venv-demo/ready: requirements/action.txt pyproject.toml | $(UV)
	$(call environment,-e .)

.venv-sdk/ready: requirements/sdk.txt | $(UV)
	$(call environment)

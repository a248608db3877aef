VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)

PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
PY := "$(BIN)/python"
BASELINE := deploy/api-baseline.binpb

.PHONY: help run test test-slow test-long test-deploy lint lint-python lint-api lint-web format generate baseline pins chaos bench bench-review fuzz

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1:/p' Makefile | awk -F: '{ printf "  make %-12s %s\n", $$1, $$2 }'

run: $(VENV)/.has-product ## Install into .venv and start everything (ARGS=--lan opens it to the home network)
	@exec "$(BIN)/femhundre" up $(ARGS)

test: $(VENV)/.has-test ## Run the tests, but for the slow ones and those of the containers
	$(PY) -m pytest -n 3 -m "not slow" --ignore tests/deploy $(ARGS)

test-slow: $(VENV)/.has-test ## Run the slow tests
	$(PY) -m pytest -n 2 -m "slow and not long" --ignore tests/deploy $(ARGS)

test-long: $(VENV)/.has-test ## Run the tests that play hundreds or thousands of games
	$(PY) -m pytest -n 2 -m long $(ARGS)

test-deploy: $(VENV)/.has-test ## Test the compose files, which takes a Docker engine
	$(PY) -m pytest tests/deploy $(ARGS)

lint: lint-python lint-api lint-web ## Check style, types, imports, the API and the page (the last takes Node.js)

lint-python: $(VENV)/.has-lint $(VENV)/.has-test
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

lint-api: $(VENV)/.has-lint
	"$(BIN)/buf" lint
	"$(BIN)/buf" format --diff --exit-code
	"$(BIN)/buf" breaking --against $(BASELINE)
	@fresh=$$(mktemp -d) && trap 'rm -r "$$fresh"' EXIT && sh protos/generate "$$fresh" && \
		diff -rq -x '*.proto' -x '__*' "$$fresh/femhundre/v1" protos/femhundre/v1 || \
		{ echo "The generated code is stale: run make generate" >&2; exit 1; }
	@$(PY) protos/write_reference.py | cmp -s - docs/api/reference.md || \
		{ echo "docs/api/reference.md is stale: run make generate" >&2; exit 1; }

lint-web: $(VENV)/.has-lint clients/web-check/node_modules
	npm --prefix clients/web-check run --silent check

format: $(VENV)/.has-lint ## Format the Python and .proto files
	"$(BIN)/ruff" format .
	"$(BIN)/buf" format --write

generate: $(VENV)/.has-lint ## Generate Python and the API reference from the .proto files
	sh protos/generate
	$(PY) protos/write_reference.py >docs/api/reference.md

baseline: $(VENV)/.has-lint ## Record today's API as the one that later changes must not break
	"$(BIN)/buf" build --exclude-source-info --output $(BASELINE)

pins: ## Pin the newest versions that pyproject.toml allows
	@scratch=$$(mktemp -d) && trap 'rm -r "$$scratch"' EXIT && $(PYTHON) -m venv "$$scratch" && \
		"$$scratch/bin/pip" install --quiet --editable '.[test,lint,analysis]' && \
		"$$scratch/bin/pip" freeze --exclude-editable >deploy/constraints.txt

chaos: $(VENV)/.has-test ## Play under faults and check that nothing was lost
	@$(PY) -m tests.chaos $(ARGS)

bench: $(VENV)/.has-bench $(VENV)/.has-test ## Measure speed
	@$(PY) -m bench $(ARGS)

bench-review: $(VENV)/.has-test ## Check game reviews against the bots and against rollouts
	@$(PY) -m bench.review $(ARGS)

fuzz: $(VENV)/.has-fuzz $(VENV)/.has-test ## Fuzz the readers of moves, cards, cases and logs
	@$(PY) -m tests.fuzz $(ARGS)

clients/web-check/node_modules: clients/web-check/package.json
	npm --prefix clients/web-check install --no-audit --no-fund --no-package-lock
	@touch $@

$(VENV)/bin/pip:
	@test -n "$(PYTHON)" || { echo "Python 3.11 or later is needed: name it with PYTHON=..." >&2; exit 1; }
	$(PYTHON) -m venv "$(VENV)"

# The stem is an extra of pyproject.toml, or "product" for none.
$(VENV)/.has-%: pyproject.toml deploy/constraints.txt | $(VENV)/bin/pip
	@echo "Installing into $(VENV) ($*)" >&2
	@$(PY) -m pip install --quiet --disable-pip-version-check --constraint deploy/constraints.txt \
		--editable '.$(filter-out [product],[$*])' >&2
	@touch "$@"

PYTHON ?= python3
BIN := .venv/bin
PROTOS := $(wildcard proto/brisca/v1/*.proto)

# Every test starts processes, and each would compile the whole package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow chaos simulate bench lint proto editor

demo: .venv/.installed
	$(BIN)/brisca run house:random house:greedy house:heuristic --matches 200

test: .venv/.dev
	$(BIN)/pytest -n 4 --dist worksteal -m "not slow"

test-slow: .venv/.all
	$(BIN)/pytest -n 3 --dist loadgroup -m slow

chaos: .venv/.dev
	$(BIN)/python -m tests.e2e.chaos 50

simulate: .venv/.dev
	$(BIN)/python -m tests.simulation.contests 2000

bench: .venv/.dev
	missed=0; for part in benchmarks benchmarks.records benchmarks.pages; do \
		$(BIN)/python -m tests.$$part || missed=1; done; exit $$missed

lint: .venv/.all .tools/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin
	$(BIN)/mypy scripts
	$(BIN)/lint-imports
	.tools/protoc/bin/buf lint proto

proto: .tools/.installed
	.tools/protoc/bin/python -m grpc_tools.protoc -Iproto --python_out=server --pyi_out=server \
		--grpc_python_out=server $(PROTOS)
	rm -f $$(grep -L "^class " server/brisca/v1/*_grpc.py)

editor:
	npm ci --prefix tests/web --ignore-scripts --no-audit --no-fund
	node tests/web/bundle.js

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev,rl]'
	touch $@ .venv/.installed

.venv/.all: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev,rl,cluster]'
	touch $@ .venv/.dev .venv/.installed

# Generated code refuses a runtime older than its generator, so the generator is old and lives apart.
.tools/.installed:
	$(PYTHON) -m venv .tools/protoc
	.tools/protoc/bin/python -m pip install --quiet grpcio-tools==1.66.2 buf-bin==1.75.0
	touch $@

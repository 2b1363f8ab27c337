# Needs only Python 3.11+ and make. Every target sets up $(VENV) first.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
# Python would otherwise compile every library again at each start.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-long test-training bench bench-services lint proto setup stack chaos check-proto proto-baseline check-deploy

demo: $(VENV)/.installed
	$(BIN)/wheelwatch demo

# The workers already fill the cores, so BLAS threads would only spin.
PYTEST := OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadgroup

test: setup
	$(PYTEST) -m "not long"

test-long: setup
	$(PYTEST) -m long

# The tests that `make test` skips until PyTorch is installed.
test-training: setup
	$(INSTALL) --no-compile --editable '.[train]'
	$(BIN)/python -m pytest $$(grep -rl --include='*.py' 'importorskip("torch"' tests)

bench: setup
	$(BIN)/python -m benchmarks $(ARGS)

# These name the programs that they need, if one is missing. ARGS=--help lists their options.
bench-services: setup
	$(BIN)/python -m benchmarks.services $(ARGS)

stack: setup
	$(BIN)/python -m stack $(ARGS)

chaos: setup
	$(BIN)/python -m stack.chaos $(ARGS)

check-deploy: setup
	$(BIN)/python -m stack.deploy $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

proto: setup
	$(BIN)/python -m grpc_tools.protoc --proto_path=proto \
		--python_out=shared --pyi_out=shared proto/wheelwatch/wire/v1/*.proto

check-proto: setup
	buf=$$($(BIN)/python -m stack.programs buf) && \
		"$$buf" lint proto && "$$buf" breaking proto --against proto/baseline.binpb

# Brings new fields under the check. It depends on the check, so it cannot hide a break.
proto-baseline: check-proto
	"$$($(BIN)/python -m stack.programs buf)" build proto --exclude-source-info \
		--output proto/baseline.binpb

setup: $(VENV)/.installed-dev

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	@touch $@

# Most modules of these tools are never imported, so compiling them all would only take time.
$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --no-compile --editable '.[dev]'
	@touch $@ $(VENV)/.installed

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo "wheelwatch needs Python 3.11 or newer: install it, then run make PYTHON=/path/to/python" >&2; \
		exit 1; }
	@$(PYTHON) -m venv $(VENV) || { \
		echo "Python's venv module is missing. On Debian or Ubuntu: apt install python3-venv" >&2; \
		exit 1; }

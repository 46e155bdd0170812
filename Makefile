PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-all lint

demo: .venv/.runtime
	$(BIN)/kgan demo

test: .venv/.dev .venv-jax/.ready
	$(BIN)/pytest -n 2 -q -rs

test-all: .venv/.dev .venv-jax/.ready
	$(BIN)/pytest -n 2 -q -rs --full

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/.runtime: setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

# These are only oracles, of which the tests run a file or two, so their dependencies are left out.
.venv/.dev: .venv/.runtime
	$(BIN)/pip install -q -e '.[dev]'
	$(BIN)/pip install -q --no-deps tensorflow-gan==2.1.0 torch-fidelity==0.4.0 prdc==0.2 timm torchvision==0.28.0
	touch $@

# JAX with no TensorFlow beside it.
.venv-jax/.ready: setup.cfg
	$(PYTHON) -m venv .venv-jax
	.venv-jax/bin/pip install -q jax 'keras>=3.16,<4' opencv-python-headless absl-py
	touch $@

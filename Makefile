PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet
NATIVE := $(shell find leantok -name '*.pyx' -o -name '*.pxd' -o -name '*.pxi' -o -name '*.h') $(wildcard tables/*.py)

.PHONY: demo test lint build bench bench-kernels memory sanitize fuzz clean

demo: $(VENV)/.leantok  ## CORPUS=file runs it on your own text
	$(BIN)/python demo/demo.py $(if $(CORPUS),"$(CORPUS)")

test: $(VENV)/.leantok $(VENV)/.tools  ## ARGS go to pytest
	$(BIN)/python -m pytest $(ARGS)

lint: $(VENV)/.leantok $(VENV)/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint $(filter %.pyx %.pxd %.pxi,$(NATIVE))
	$(BIN)/mypy

build: $(VENV)/.tools  ## after an edit, compiles only what changed
	$(BIN)/python setup.py --quiet build_ext --inplace
	[ ! -e $(VENV)/.leantok ] || touch $(VENV)/.leantok

bench: $(VENV)/.leantok $(VENV)/.tools  ## ARGS=--help lists the options
	$(BIN)/python -m benches $(ARGS)

bench-kernels: $(VENV)/.leantok $(VENV)/.tools
	$(BIN)/python -m pytest benches/kernels $(ARGS)

memory: $(VENV)/.leantok $(VENV)/.tools  ## where the bytes go: ARGS is a leantok command
	$(BIN)/python -m memray run --native --force -o build/memray.bin -m leantok $(ARGS) > /dev/null
	$(BIN)/python -m memray summary build/memray.bin

clean:
	rm -rf build dist leantok/data/built $(VENV)/.leantok
	find leantok -name '*.so' -delete

# pip ranks a CPU build of this version (2.13.0+cpu) above the CUDA one, wherever its sources offer both.
$(VENV)/.torch:
	$(PYTHON) -m venv $(VENV)
	$(PIP) torch==2.13.0
	touch $@

$(VENV)/.leantok: $(VENV)/.torch pyproject.toml setup.py $(NATIVE)
	$(PIP) --editable ".[train]"
	touch $@

$(VENV)/.tools: $(VENV)/.torch requirements-dev.txt requirements-vocabularies.txt
	$(PIP) --no-compile -r requirements-dev.txt
	$(PIP) --no-compile --no-deps -r requirements-vocabularies.txt
	touch $@

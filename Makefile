PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet
NATIVE := $(shell find leantok leantok_train -name '*.pyx' -o -name '*.pxd' -o -name '*.pxi' -o -name '*.h') $(wildcard tables/*.py)
KERNELS := $(subst /,.,$(basename $(filter %.pyx,$(NATIVE))))
CHECKED := build/checked-tree
SANITIZER = $$($(abspath $(BIN))/python -c 'import atheris; print(atheris.path())')/asan_with_fuzzer.so
# Tests of peak memory, which a sanitizer multiplies, and slow tests that reach no kernel which the others miss.
UNSANITIZED := subword/training/test_peak.py \
	hf chat cli/test_faults.py test_docs.py train/jobs train/record train/test_cli.py train/loop/test_training.py
# Python itself leaks at exit, and recording the stack of each allocation would double the time.
ASAN := detect_leaks=0:allocator_may_return_null=1:malloc_context_size=0:quarantine_size_mb=16
IN_CHECKED = LD_PRELOAD=$(SANITIZER) ASAN_OPTIONS=$(ASAN) PYTHONMALLOC=malloc \
	PYTHONPATH=$(abspath $(CHECKED)) $(abspath $(BIN))/python

# The tools are installed without byte code, which is much quicker, so Python must be free to write what it needs.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-arm test-avx512 test-windows test-python lint build bench bench-kernels memory sanitize fuzz checked clean

demo: $(VENV)/.leantok  ## without torch; CORPUS=file runs it on your own text
	$(BIN)/python demo/demo.py $(if $(CORPUS),"$(CORPUS)")

test: $(VENV)/.leantok $(VENV)/.tools  ## ARGS go to pytest
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

test-arm: $(VENV)/.leantok $(VENV)/.tools  ## under QEMU; ARGS go to pytest, and TEXT=file is the text to compare on
	tests/platforms/arm.sh $(BIN)/python $(ARGS)

test-avx512: $(VENV)/.leantok  ## under Bochs, on a processor that lacks it; TEXT=file is the text to compare on
	$(BIN)/python -m tests.platforms.avx512 $(if $(TEXT),"$(TEXT)")

test-windows: $(VENV)/.leantok $(VENV)/.tools  ## with MinGW and Wine; ARGS go to pytest
	tests/platforms/windows.sh $(BIN)/python $(ARGS)

test-python: $(VENV)/.leantok $(VENV)/.tools  ## VERSION=3.14, 3.14t or lowest; ARGS go to pytest
	tests/platforms/python.sh $(BIN)/python $(or $(VERSION),3.14t) $(ARGS)

lint: $(VENV)/.leantok $(VENV)/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@echo cython-lint; PATH="$(abspath $(BIN)):$$PATH" cython-lint $(filter %.pyx %.pxd %.pxi,$(NATIVE))
	$(BIN)/mypy
	@echo stubtest; $(BIN)/python -m mypy.stubtest --mypy-config-file pyproject.toml \
		--ignore-missing-stub --ignore-disjoint-bases --allowlist .ci/stubtest-allowed.txt $(KERNELS)

build: $(VENV)/.tools  ## after an edit, compiles only what changed
	$(BIN)/python setup.py --quiet build_ext --inplace
	[ ! -e $(VENV)/.leantok ] || touch $(VENV)/.leantok

bench: $(VENV)/.leantok $(VENV)/.tools  ## ARGS=--help lists the options
	-$(BIN)/python -m compileall -qq -j 0 leantok leantok_train $(VENV)/lib  # no side is timed while it compiles
	$(BIN)/python -m benches $(ARGS)

bench-kernels: $(VENV)/.leantok $(VENV)/.tools
	$(BIN)/python -m pytest benches/kernels $(ARGS)

memory: $(VENV)/.leantok $(VENV)/.tools  ## where the bytes go: ARGS is a leantok command
	$(BIN)/python -m memray run --native --force -o build/memray.bin -m leantok $(ARGS) > /dev/null
	$(BIN)/python -m memray summary build/memray.bin

sanitize: checked  ## ARGS go to pytest, which must not capture what a sanitizer prints as it stops the process
	cd $(CHECKED) && $(IN_CHECKED) -m pytest --capture=sys $(addprefix --ignore=tests/,$(UNSANITIZED)) $(ARGS)

fuzz: checked  ## ARGS=--help lists the options
	cd $(CHECKED) && $(IN_CHECKED) -m fuzz $(ARGS)

# A copy of the tree, built with bounds checks, ASan, UBSan and coverage for libFuzzer. It needs clang, on Linux.
checked: $(VENV)/.tools
	$(PIP) atheris
	mkdir -p $(CHECKED)
	ln -sfn ../../shared $(dir $(CHECKED))shared
	git ls-files | xargs cp --parents --preserve --update --target-directory $(CHECKED)
	cd $(CHECKED) && CC=clang LDSHARED="clang -shared" LEANTOK_CHECKED=1 \
		CFLAGS="-fsanitize=fuzzer-no-link -fsanitize-ignorelist=fuzz/ubsan-ignored.txt" \
		$(IN_CHECKED) setup.py --quiet build_ext --inplace

clean:
	rm -rf build dist leantok/data/built $(VENV)/.leantok
	find leantok leantok_train -name '*.so' -delete

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# pip ranks a CPU build of this version (2.13.0+cpu) above the CUDA one, wherever its sources offer both.
$(VENV)/.torch: | $(BIN)/python
	$(PIP) torch==2.13.0
	touch $@

$(VENV)/.leantok: pyproject.toml setup.py $(NATIVE) | $(BIN)/python
	$(PIP) --editable ".[llama]"
	touch $@

$(VENV)/.tools: $(VENV)/.torch requirements-dev.txt requirements-vocabularies.txt
	$(PIP) --no-compile -r requirements-dev.txt
	$(PIP) --no-compile --no-deps -r requirements-vocabularies.txt
	touch $@

# Each target first makes .venv and installs the pinned dependencies that it needs, if that has not been done.
PYTHON ?= $(shell for p in python3 python3.11 python3.12 python3.13 python3.14 python; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt
# Each process has a core, so the libraries need no threads of their own.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses logical --maxprocesses 8 --dist loadfile
# A file that marks the package as installed. With -EXTRA after it, it marks that extra of pyproject.toml.
READY := .venv/.installed

.PHONY: demo studio test test-slow test-long lint format docs benchmark install starter-pack gallery pretrained studio-libraries

demo: $(READY)
	$(BIN)/simgen demo --force

studio: $(READY)-studio
	$(BIN)/simgen studio

test: $(READY)-test
	$(BIN)/python -m tests.warm_kernels
	$(PYTEST)

test-slow: $(READY)-dev
	$(PYTEST) -m "slow and not long"

test-long: $(READY)-dev $(READY)-model-test
	$(PYTEST) -m long

lint: $(READY)-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(READY)-lint
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

docs: $(READY)-test
	$(BIN)/python docs/make_reference.py
	$(BIN)/python -m tests.scene.test_reference

benchmark: $(READY)-dev $(READY)-benchmark
	$(BIN)/python -m benchmarks.speed_guard
	$(BIN)/python -m benchmarks.lidar_steps
	$(BIN)/python -m benchmarks.ppo_overhead
	$(BIN)/python -m benchmarks.navigation
	$(BIN)/python -m benchmarks.generation
	$(BIN)/python -m benchmarks.scaling
	$(BIN)/python -m benchmarks.faults
	$(BIN)/python -m benchmarks.tracing
	$(BIN)/python -m benchmarks.scenarios
	$(BIN)/python -m benchmarks.edits
	$(BIN)/python -m benchmarks.second_engine
	$(BIN)/python -m benchmarks.footprint
	$(BIN)/python -m benchmarks.engines
	$(BIN)/python -m benchmarks.transfer
	$(BIN)/python -m benchmarks.pixels
	$(BIN)/python -m benchmarks.waiting
	$(BIN)/python -m benchmarks.endurance
	$(BIN)/python -m benchmarks.studio
	$(BIN)/python -m benchmarks.agreement
	$(BIN)/python -m benchmarks.cameras

gallery: $(READY)
	$(BIN)/simgen gallery --out docs/gallery.jpg --force

# The pack that an environment uses when it is given none.
starter-pack: $(READY)
	$(BIN)/simgen build flat --out assets/packs/starter --count 4 --force

pretrained: $(READY)
	set -e; for robot in default turtlebot jackal; do \
		learner=$$(echo guided_$$robot | sed s/_default//); seed=$$([ $$robot = turtlebot ] && echo 1 || echo 0); \
		$(BIN)/simgen coevolve pretrained --learner $$learner --seed $$seed --out runs/pretrained/$$robot --force; \
		cp runs/pretrained/$$robot/run.json runs/pretrained/$$robot/policy.safetensors agents/pretrained/$$robot; \
	done

# Only for whoever changes which libraries the page uses. It needs Node.js.
studio-libraries:
	cd studio_libraries && npm ci --no-audit --no-fund && node bundle.js

install: $(READY)-dev

# PyPI's torch for Linux is a CUDA build of several GB. So take the CPU build from a local wheel folder or from
# PyTorch's own index, and fall back to PyPI only if neither has it. On macOS, PyPI's is the CPU build.
$(READY): pyproject.toml constraints.txt
	@test -n "$(PYTHON)" || { echo "simgen needs Python 3.11 or later. Install one, or pass PYTHON=/path/to/python."; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@if [ "$$(uname)" = Linux ]; then \
		$(PIP) --no-deps --no-index torch 2>/dev/null \
		|| $(PIP) --no-deps --retries 1 --timeout 20 --index-url https://download.pytorch.org/whl/cpu torch \
		|| echo "The CPU build of torch was not to be had, so the larger one will come from PyPI."; \
	fi
	$(PIP) --editable .
	touch $@

$(READY)-%: $(READY)
	$(PIP) --editable ".[$*]"
	touch $@

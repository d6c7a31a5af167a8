PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test lint docs

setup: .venv/installed

# An editable install copies the manifolds.
.venv/installed: pyproject.toml $(wildcard manifolds/*/*)
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --editable ".[paper,c2pa,cluster,dlib,dev]"
	touch $@

demo: setup
	$(BIN)/privkit gait protect examples/walk -o out/walk --preview out/walk.gif --force
	$(BIN)/privkit body redact privkit/sample.jpg -o out/redacted.jpg --force
	$(BIN)/privkit body remove privkit/sample.jpg -o out/removed.jpg --seed 0 --force
	$(BIN)/privkit body remove privkit/sample.jpg --mode adversarial -o out/cloaked.jpg \
		--report out/cloaked.html --force

# Most tests keep one core busy, so two processes take about half the time.
# Many start Python, which without bytecode would compile privkit each time.
test: setup
	OMP_NUM_THREADS=1 OPENCV_FOR_THREADS_NUM=1 PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 2

docs: setup
	$(BIN)/python -m privkit._cli.reference > docs/reference.md.new
	mv docs/reference.md.new docs/reference.md
	$(BIN)/python -m privkit._cli.api_reference > docs/api.md.new
	mv docs/api.md.new docs/api.md

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

PYTHON ?= python3
BIN = .venv/bin
INSTALL = $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test package bench

demo: .venv/base
	@mkdir -p build
	$(BIN)/moodgraph score examples/posts.csv -o build/scored.csv
	@$(BIN)/python -c "import polars; print(polars.read_csv('build/scored.csv')['text', 'prediction', 'confidence'][:6])"
	$(BIN)/moodgraph report examples/posts.csv -o build/report.html
	@echo "Open $(CURDIR)/build/report.html in a browser."

test: .venv/test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

package: .venv/test
	$(BIN)/pytest tests/installing.py

bench: .venv/bench
	$(BIN)/python -m benchmarks.speed.everything

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[$*]"
	touch $@

PYTHON ?= python3
BIN := .venv/bin
SYNAPSE_REQUIREMENTS := tests/adapters/matrix/synapse-requirements.txt
ELEMENT := tests/adapters/matrix/element

.PHONY: demo run test element cluster-test lint

demo: .venv/installed
	@$(BIN)/unbraid demo

run: .venv/installed
	@$(BIN)/unbraid run

test: .venv/installed-dev .venv-synapse/installed
	$(BIN)/pytest -q

# Element's crypto library, for one Matrix test. Without it, `make test` skips that test.
element:
	npm ci --prefix $(ELEMENT) --ignore-scripts --no-audit --no-fund

# The two halves run side by side, and start and stop their own PostgreSQL and RabbitMQ.
cluster-test: .venv/installed-dev .venv-synapse/installed
	$(BIN)/pytest -q --postgres tests/storage tests/bot & \
	$(BIN)/pytest -q --postgres tests/cluster; \
	status=$$?; wait $$! && exit $$status

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e .
	$(BIN)/unbraid prepare
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@

# The Matrix tests need a real homeserver, whose packages must not mix with the bot's.
.venv-synapse/installed: $(SYNAPSE_REQUIREMENTS)
	$(PYTHON) -m venv .venv-synapse
	.venv-synapse/bin/pip install -q -r $(SYNAPSE_REQUIREMENTS)
	touch $@

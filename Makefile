PYTHON ?= python3
BIN := .venv/bin
SYNAPSE_REQUIREMENTS := tests/adapters/matrix/synapse-requirements.txt
ELEMENT := tests/adapters/matrix/element
# Put before a quiet command. Ends the line of text, after a dot for every two seconds of waiting.
DOTS = (while sleep 2 && kill -0 $$$$ 2>/dev/null; do printf .; done) & trap "kill $$!; echo" EXIT;

.PHONY: demo run test test-all element cluster-test lint translations prepared
.NOTPARALLEL:

demo: .venv/installed
	@$(BIN)/unbraid demo

run: .venv/installed
	@$(BIN)/unbraid run

test: .venv/installed-test .venv-synapse/installed prepared element
	$(BIN)/pytest -q

# Also installs torch, without which the tests of training are skipped.
test-all: .venv/installed-dev test

# The two halves run side by side, and start and stop their own PostgreSQL and RabbitMQ.
cluster-test: .venv/installed-test .venv-synapse/installed prepared
	$(BIN)/pytest -q --postgres tests/storage tests/bot & \
	$(BIN)/pytest -q --postgres tests/cluster; \
	status=$$?; wait $$! && exit $$status

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests talk only to loopback, so the encoder is fetched before them.
prepared: .venv/installed
	@$(BIN)/unbraid prepare

# Element's crypto library, for one Matrix test, which is skipped where there is no npm.
element: $(if $(shell command -v npm),$(ELEMENT)/node_modules)

$(ELEMENT)/node_modules: $(ELEMENT)/package-lock.json
	-npm ci --prefix $(ELEMENT) --ignore-scripts --no-audit --no-fund

translations: .venv/installed
	@$(BIN)/python -m bot.translations $(LANGUAGE_CODE)

.venv/installed: pyproject.toml constraints.txt
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@printf 'Installing Unbraid into .venv, which takes a minute or two '
	@$(DOTS) $(BIN)/pip install -q --disable-pip-version-check -c constraints.txt -e .
	@touch $@

.venv/installed-test: .venv/installed
	@printf 'Installing the test tools '
	@$(DOTS) $(BIN)/pip install -q --disable-pip-version-check -c constraints.txt -e '.[test]'
	@touch $@

.venv/installed-dev: .venv/installed-test
	@printf 'Installing the linters and torch, which can be several GB '
	@$(DOTS) $(BIN)/pip install -q --disable-pip-version-check -c constraints.txt -e '.[dev]'
	@touch $@

# The Matrix tests need a real homeserver, whose packages must not mix with the bot's.
.venv-synapse/installed: $(SYNAPSE_REQUIREMENTS) | .venv/installed
	@$(BIN)/python -m venv .venv-synapse
	@printf 'Installing Synapse into .venv-synapse '
	@$(DOTS) .venv-synapse/bin/pip install -q --disable-pip-version-check -r $(SYNAPSE_REQUIREMENTS)
	@touch $@

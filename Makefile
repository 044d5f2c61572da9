PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
PYTEST := $(BIN)/pytest -n 2 --dist loadfile

.PHONY: report replication check-replication check-oldest test test-slow lint lab bench bench-full bench-rates notebooks

report: .venv/has-core  ## All studies on simulated data, into report/
	$(BIN)/playtime report $(ARGS)

replication: .venv/has-public  ## All studies on the public data, into reports/
	$(BIN)/python -m tools.ship_steam_fits
	$(BIN)/playtime report --fresh --params data/replication.yaml --out reports

check-replication: .venv/has-public  ## Fail if the tables in reports/ no longer match the code
	$(BIN)/playtime report --fresh --params reports/manifest.json -p all_choices false --out build/replication
	$(BIN)/python -m tools.compare_tables reports build/replication

check-oldest:  ## Build reports from a wheel, with the oldest dependencies that we allow
	bash .ci/check-install build/oldest oldest

test: .venv/has-test
	$(PYTEST) -m 'not slow' $(ARGS)

test-slow: .venv/has-test .venv/has-peers  ## Whole reports, public data, a browser and outside tools
	$(PYTEST) -m slow --nbval --nbval-current-env $(ARGS)

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lab: .venv/has-core
	$(BIN)/jupyter lab notebooks

notebooks: .venv/has-core  ## Store the text outputs that nbval compares, and the parameters' page
	$(BIN)/python -m tools.store_outputs
	$(BIN)/python -m tools.list_parameters

bench: .venv/has-bench .venv/has-retentioneering  ## Us and the reference tools, side by side
	PYTHON=$(BIN)/python bash .ci/install-weka
	for name in fits mixtures archetypes trees reading scoring retention reruns studio leaving changes; do $(BIN)/python -m benchmarks.$$name || exit 1; done

bench-full: .venv/has-bench  ## 100 million simulated rows of each kind, from Parquet to the report
	$(BIN)/python -m benchmarks.studio --large
	$(BIN)/python -m benchmarks.full_size

bench-rates: .venv/has-bench  ## How often intervals and findings are right, on simulated data
	$(BIN)/python -m benchmarks.calibration
	$(BIN)/python -m benchmarks.verdicts

.venv/has-core: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@

.venv/has-peers: .venv/has-core  # lifelines needs an older pandas than users get.
	$(BIN)/python -m venv .venv/peers
	.venv/peers/bin/python -m pip install --quiet 'lifelines==0.30.*'
	touch $@

.venv/has-retentioneering: .venv/has-core
	$(BIN)/python -m venv .venv/retentioneering
	.venv/retentioneering/bin/python -m pip install --quiet 'retentioneering==5.2.*' pyarrow
	touch $@

.venv/has-%: .venv/has-core
	$(INSTALL) '.[$*]'
	touch $@

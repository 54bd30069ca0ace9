# The real daemon on a simulated kernel: these sources stand in for exporter/kernel/.
$(BUILD)/tests/sim/pmu_exporter: $(call objects,$(MAIN) $(wildcard tests/sim/*.c)) $(LIBRARY)
	$(LINK)

test-programs sanitized-programs: $(BUILD)/tests/sim/pmu_exporter

SEEDS ?= 300
accuracy: ## Measure the errors on the simulated PMU, over SEEDS seeds
	@scripts/install-packages build test
	@$(MAKE) -s -j$(JOBS) $(BUILD)/tests/sim/pmu_exporter
	@BUILD=$(BUILD) PYTHONPATH=tests $(PYTHON) -m sim.accuracy $(SEEDS)

lint-all: lint-sim
lint-sim:
	cd tests && $(PYTHON) -m mypy --strict --allow-untyped-calls --follow-imports=silent \
		--cache-dir=$(abspath $(BUILD))/mypy-sim sim/accuracy.py sim/checks.py sim/cost.py \
		harness/sim*.py

.PHONY: accuracy lint-sim

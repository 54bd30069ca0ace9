# The exporter beside its peers.

$(BUILD)/tests/bench/every_switch: %: %.o | %.bpf.o
	$(LINK)

bench-programs: $(addprefix $(BUILD)/,pmu_exporter tests/sim/pmu_exporter tests/bench/every_switch)
bench-programs: workloads $(BUILD)/tests/files/synthesize

bench: ## Measure overhead and speed beside the peers; needs root; ROWS chooses rows
	@scripts/install-packages build test bench
	@$(MAKE) -s -j$(JOBS) bench-programs
	@BUILD=$(BUILD) PYTHONPATH=tests $(PYTHON) -m bench $(ROWS)

# The harness that the benchmark shares with the tests has no annotations.
lint-all: lint-bench
lint-bench:
	cd tests && $(PYTHON) -m mypy --strict --allow-untyped-calls --follow-imports=silent \
		--cache-dir=$(abspath $(BUILD))/mypy-bench -p bench -p workloads -m harness.cgroups

.PHONY: bench bench-programs lint-bench

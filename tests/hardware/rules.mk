# The loads' bottlenecks depend on their machine code, so their flags are fixed.
$(BUILD)/tests/hardware/loads: tests/hardware/loads.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(WERROR) -O2 -o $@ $<

test-programs: $(BUILD)/tests/hardware/loads

verify-hardware: ## As root, check verdicts and counts on this machine's PMU against perf stat
	@scripts/install-packages build hardware
	@$(MAKE) -s -j$(JOBS) $(BUILD)/pmu_exporter $(BUILD)/tests/hardware/loads
	@$(PYTHON) tests/hardware/verify.py $(BUILD) $(ARGS)

lint-all: lint-hardware
lint-hardware:
	$(PYTHON) -m mypy --strict --cache-dir=$(BUILD)/mypy tests/hardware/verify.py

.PHONY: verify-hardware lint-hardware

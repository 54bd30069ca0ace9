# The real daemon on a simulated kernel: these sources stand in for exporter/kernel/.
$(BUILD)/tests/sim/pmu_exporter: $(call objects,$(MAIN) $(wildcard tests/sim/*.c)) $(LIBRARY)
	$(LINK)

test-programs sanitized-programs: $(BUILD)/tests/sim/pmu_exporter

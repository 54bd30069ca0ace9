# The checks on the real kernel that are too slow for `make test`.

soak: ## Churn 108,000 cgroups for 20 minutes, and check that nothing grows or is lost; needs root
	@scripts/install-packages build test
	@$(MAKE) -s -j$(JOBS) $(BUILD)/pmu_exporter workloads
	BUILD=$(BUILD) $(PYTHON) -m pytest -q -s tests/e2e/soak.py

test-threads: ## Scrape, reload and churn under ThreadSanitizer; needs root
	@scripts/install-packages build test
	@$(MAKE) -s -j$(JOBS) workloads
	@$(MAKE) -s -j$(JOBS) BUILD=$(BUILD)/threads CFLAGS='-O1 -g' SANITIZE=-fsanitize=thread \
		$(BUILD)/threads/pmu_exporter
	BUILD=$(BUILD) $(PYTHON) -m pytest -q tests/e2e/threads.py

.PHONY: soak test-threads

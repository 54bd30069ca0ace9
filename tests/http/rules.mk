$(BUILD)/tests/http/publisher: $(call objects,tests/http/publisher.c $(KERNEL)) $(LIBRARY)
	$(LINK)

sanitized-programs test-programs: $(BUILD)/tests/http/publisher

test-abuse: ## Time scrapes of the daemon under wrk and hostile clients; needs root
	@scripts/install-packages build test abuse
	@$(MAKE) -s -j$(JOBS)
	BUILD=$(BUILD) $(PYTHON) -m pytest -qs tests/http/abuse.py $(TESTS)

.PHONY: test-abuse

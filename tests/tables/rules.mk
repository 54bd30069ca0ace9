# The CPU tables' proof, and the pages that are generated from them.

DESCRIBE := $(BUILD)/tests/tables/describe
$(DESCRIBE): %: %.o $(LIBRARY)
	$(LINK)

sanitized-programs: $(DESCRIBE)

docs: $(DESCRIBE) ## Write docs/metrics.md and docs/cpus.md from the CPU tables
	PYTHONPATH=tests $(PYTHON) -B -m tables.pages $<

lint-all: lint-tables
lint-tables:
	MYPYPATH=tests $(PYTHON) -m mypy --strict --cache-dir=$(BUILD)/mypy-tables -m tables.pages

.PHONY: docs lint-tables

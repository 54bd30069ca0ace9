# dump prints all that the readers give; synthesize writes a large machine's recording.

FILES_PROGRAMS := $(BUILD)/tests/files/dump $(BUILD)/tests/files/synthesize
$(FILES_PROGRAMS): %: %.o $(call objects,$(KERNEL)) $(LIBRARY)
	$(LINK)
sanitized-programs: $(FILES_PROGRAMS)

bench-files: $(BUILD)/pmu_exporter $(FILES_PROGRAMS) ## Time `report` on a 1 GB perf stat file and on an hour's recording
	$(PYTHON) tests/files/bench.py $(BUILD)

lint-all: lint-files
lint-files:
	$(PYTHON) -m mypy --strict --cache-dir=$(BUILD)/mypy-files tests/files/bench.py

.PHONY: bench-files lint-files

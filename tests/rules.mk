# Tests and linters. The rules.mk of a folder below adds its programs to test-programs, or to
# sanitized-programs to have them built under ASan and UBSan, in $(BUILD)/sanitized.

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
$(UNIT_TESTS): %: %.o $(call objects,$(KERNEL)) $(LIBRARY)
	$(LINK) -lcmocka

sanitized-programs: $(BUILD)/pmu_exporter $(UNIT_TESTS)
test-programs: $(BUILD)/pmu_exporter sanitized
sanitized:
	@$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g' \
		SANITIZE='-fsanitize=address,undefined -fno-sanitize-recover=all' sanitized-programs

test: ## Install missing packages, build, and run the tests; TESTS holds pytest arguments
	@scripts/install-packages build test
	@$(MAKE) -s -j$(JOBS) test-programs
	@BUILD=$(BUILD) $(PYTHON) tests/run.py $(TESTS)

tracked = $(wildcard $(shell git ls-files --cached --others --exclude-standard $(1) 2>/dev/null))
C_FILES = $(call tracked,'*.c' '*.h')
SHELL_FILES = $(shell grep -d skip -lE '^.!/.*\b(ba)?sh$$' $(call tracked) </dev/null)

lint: ## Install missing packages, and run the formatters' checks, linters and type checkers
	@scripts/install-packages build test lint
	@$(MAKE) -s -j$(JOBS) lint-all

lint-all: lint-format lint-scripts lint-tidy
lint-format:
	clang-format --dry-run -Werror $(C_FILES)
lint-scripts:
	$(PYTHON) -m flake8
	shellcheck $(SHELL_FILES)
lint-tidy: $(addprefix tidy/,$(filter %.c,$(C_FILES)))
tidy/%.c: $(BUILD)/generated/hook.skel.h
	@out=$$(clang-tidy --quiet $*.c -- $(if $(filter %.bpf,$*),$(BPF_CFLAGS),$(PROJECT_CFLAGS)) 2>&1) || \
		{ echo "$$out"; exit 1; }

format: ## Format the C sources
	clang-format -i $(C_FILES)

.PHONY: test test-programs sanitized sanitized-programs format
.PHONY: lint lint-all lint-format lint-scripts lint-tidy

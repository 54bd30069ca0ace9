# A target is fuzz_NAME.c. It starts from seeds/NAME, the files of FUZZ_SEEDS_NAME, and what earlier
# runs have kept in $(BUILD)/fuzz/corpus/NAME. An input that fails is left in $(BUILD)/fuzz.
FUZZ ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SECONDS ?= 300
FUZZ_LIMITS := -rss_limit_mb=1024 -malloc_limit_mb=256 -timeout=25 -max_len=8192
FUZZ_SEEDS_config := config/example.yaml
FUZZ_SEEDS_cpu_table := $(wildcard metrics/cpus/*.yaml)

$(BUILD)/fuzz_%: $(BUILD)/tests/fuzz/fuzz_%.o $(call objects,$(KERNEL)) $(LIBRARY)
	$(LINK) -fsanitize=fuzzer

fuzz: ## Fuzz each parser for FUZZ_SECONDS (300); FUZZ names some of them
	@scripts/install-packages build fuzz
	@$(MAKE) -s -j$(JOBS) BUILD=$(BUILD)/fuzz CC='$(CLANG)' WERROR= CFLAGS='-O1 -g' \
		SANITIZE='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' \
		$(FUZZ:%=$(BUILD)/fuzz/fuzz_%)
	@$(MAKE) -s -j1 $(FUZZ:%=fuzz/%)

fuzz/%:
	mkdir -p $(BUILD)/fuzz/corpus/$*
	$(if $(FUZZ_SEEDS_$*),cp $(FUZZ_SEEDS_$*) $(BUILD)/fuzz/corpus/$*)
	$(BUILD)/fuzz/fuzz_$* $(FUZZ_LIMITS) -max_total_time=$(FUZZ_SECONDS) \
		-artifact_prefix=$(BUILD)/fuzz/$*- $(BUILD)/fuzz/corpus/$* tests/fuzz/seeds/$* \
		2>$(BUILD)/fuzz/$*.log || { tail -n 60 $(BUILD)/fuzz/$*.log; exit 1; }
	echo "$*: $$(tail -n 1 $(BUILD)/fuzz/$*.log)"

.PHONY: fuzz

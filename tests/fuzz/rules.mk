# A target is fuzz_NAME.c. It starts from seeds/NAME, the files of FUZZ_SEEDS_NAME, and what earlier
# runs have kept in $(BUILD)/fuzz/corpus/NAME. An input that fails is left in $(BUILD)/fuzz.
FUZZ ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SECONDS ?= 300
FUZZ_LIMITS := -rss_limit_mb=1024 -malloc_limit_mb=256 -timeout=25 -max_len=32768
FUZZ_SEEDS_config := config/example.yaml
FUZZ_SEEDS_cpu_table := $(wildcard metrics/cpus/*.yaml)
FUZZ_SEEDS_perf_stat := $(wildcard demo/*.txt)
FUZZ_SEEDS_recording := $(BUILD)/fuzz/generic.seed $(BUILD)/fuzz/zen5.seed

$(BUILD)/fuzz_%: $(BUILD)/tests/fuzz/fuzz_%.o $(call objects,$(KERNEL)) $(LIBRARY)
	$(LINK) -fsanitize=fuzzer

$(BUILD)/fuzz_perf_stat: override LDFLAGS += -Wl,--wrap=catalog_new

fuzz: ## Fuzz each parser for FUZZ_SECONDS (300); FUZZ names some of them
	@scripts/install-packages build fuzz
	@$(MAKE) -s -j$(JOBS) BUILD=$(BUILD)/fuzz CC='$(CLANG)' WERROR= CFLAGS='-O1 -g' \
		CPPFLAGS=-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION \
		SANITIZE='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' \
		$(FUZZ:%=$(BUILD)/fuzz/fuzz_%) $(BUILD)/fuzz/tests/files/synthesize
	@$(MAKE) -s -j1 $(FUZZ:%=fuzz/%)

$(BUILD)/fuzz/%.seed: $(BUILD)/fuzz/tests/files/synthesize
	$< $@ $* 2 2 3

fuzz/recording: $(FUZZ_SEEDS_recording)
$(FUZZ:%=fuzz/%): fuzz/%:
	mkdir -p $(BUILD)/fuzz/corpus/$*
	cp $(FUZZ_SEEDS_$*) $(wildcard tests/fuzz/seeds/$*/*) $(BUILD)/fuzz/corpus/$*
	$(BUILD)/fuzz/fuzz_$* $(FUZZ_LIMITS) -max_total_time=$(FUZZ_SECONDS) \
		-artifact_prefix=$(BUILD)/fuzz/$*- $(BUILD)/fuzz/corpus/$* \
		2>$(BUILD)/fuzz/$*.log || { tail -n 60 $(BUILD)/fuzz/$*.log; exit 1; }
	echo "$*: $$(tail -n 1 $(BUILD)/fuzz/$*.log)"

.PHONY: fuzz $(FUZZ:%=fuzz/%)

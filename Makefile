VERSION := 0.1.0
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
BUILD ?= build
CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2 -fstack-protector-strong
CLANG ?= clang
BPFTOOL ?= $(shell PATH=$$PATH:/usr/sbin command -v bpftool || echo bpftool)
PKG_CONFIG ?= pkg-config
# Debian's Python modules belong to this interpreter, whichever comes first on PATH.
PYTHON ?= /usr/bin/python3
WERROR ?= -Werror
JOBS ?= $(shell nproc)

PKGS := libmicrohttpd gnutls yaml-0.1 libbpf libcgroup libcap jansson libcurl
PROJECT_CFLAGS := -std=gnu11 -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -I. -isystem $(BUILD)/generated \
	-pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	$(shell $(PKG_CONFIG) --cflags $(PKGS) 2>/dev/null)
BPF_CFLAGS := -target bpf -O2 -g -I. -Wall -Wextra -idirafter /usr/include/$(shell $(CLANG) -print-multiarch 2>/dev/null)
override LDLIBS += $(shell $(PKG_CONFIG) --libs $(PKGS) 2>/dev/null) -lpfm -ldeflate -lcrypt -lm -pthread
COMPILE = $(CC) $(PROJECT_CFLAGS) $(WERROR) $(CPPFLAGS) $(CFLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<
LINK = $(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) -o $@ $^ $(LDLIBS)

MAIN := exporter/commands/main.c
KERNEL := $(wildcard exporter/kernel/*.c)
SOURCES := $(filter-out %.bpf.c $(MAIN) $(KERNEL),$(wildcard support/*.c metrics/*.c config/*.c exporter/*/*.c))
EMBEDDED := $(sort $(wildcard metrics/*.yaml metrics/cpus/*.yaml exporter/*/assets/*))
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
# All but main() and the system calls, so that tests can link their own of either.
LIBRARY := $(BUILD)/libpmu_exporter.a

$(BUILD)/pmu_exporter: $(call objects,$(MAIN) $(KERNEL)) $(LIBRARY)
	$(LINK)

$(LIBRARY): $(call objects,$(SOURCES)) $(BUILD)/generated/embedded.o
	rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE)

$(BUILD)/generated/embedded.o: $(EMBEDDED) scripts/embed
	@mkdir -p $(@D)
	scripts/embed $(EMBEDDED) | $(CC) -I. $(CFLAGS) -c -x c -o $@ -

$(BUILD)/%.bpf.o: %.bpf.c
	@mkdir -p $(@D)
	$(CLANG) $(BPF_CFLAGS) $(WERROR) -MMD -MP -c -o $@ $<

$(BUILD)/generated/hook.skel.h: $(BUILD)/exporter/counting/hook.bpf.o
	@mkdir -p $(@D)
	$(BPFTOOL) gen skeleton $< name hook_bpf >$@

$(call objects,$(KERNEL)): $(BUILD)/generated/hook.skel.h

run: ## Install missing packages, build, and serve; ARGS holds flags
	@scripts/install-packages build
	@$(MAKE) -s -j$(JOBS)
	$(BUILD)/pmu_exporter $(ARGS)

install: $(BUILD)/pmu_exporter ## Install under PREFIX; DESTDIR stages it for packaging
	install -D -m 0755 $< "$(DESTDIR)$(BINDIR)/pmu_exporter"

clean: ## Remove all that was built
	rm -rf $(BUILD)

help: ## List the targets
	@sed -n 's/:.* [#][#] /\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | sort | expand -t 18

.PHONY: run install clean help
.DELETE_ON_ERROR:
.SECONDARY:

include $(wildcard */rules.mk tests/*/rules.mk)
-include $(shell find $(addprefix $(BUILD)/,support metrics config exporter tests) -name '*.d' 2>/dev/null)

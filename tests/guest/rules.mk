# The exporter and the workloads, cross-built and packed for an arm64 guest.

GUEST_CC ?= aarch64-linux-gnu-gcc
GUEST_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/pmu_exporter
GUEST_PACKAGES := $(filter lib%-dev,$(file <scripts/packages/build)) busybox-static util-linux
# The name changes with what goes in, so a cached one never lacks a library.
SYSROOT := $(GUEST_CACHE)/arm64-$(firstword $(shell \
	echo $(GUEST_PACKAGES) | cat - tests/guest/make-sysroot | cksum))
SYSROOT_LIBRARIES := $(SYSROOT)/usr/lib/aarch64-linux-gnu $(SYSROOT)/lib/aarch64-linux-gnu

$(SYSROOT)/vmlinuz:
	tests/guest/make-sysroot $(SYSROOT) $(GUEST_PACKAGES)

guest: $(SYSROOT)/vmlinuz
	@$(MAKE) BUILD=$(BUILD)/guest CC='$(GUEST_CC) --sysroot=$(SYSROOT)' CFLAGS=-O1 \
		LDFLAGS='$(foreach folder,$(SYSROOT_LIBRARIES),-L$(folder) -Wl,-rpath-link,$(folder))' \
		PKG_CONFIG='PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) \
			PKG_CONFIG_LIBDIR=$(firstword $(SYSROOT_LIBRARIES))/pkgconfig $(PKG_CONFIG)' \
		$(BUILD)/guest/initramfs.cpio
	@ln -sf $< $(BUILD)/guest/vmlinuz

GUEST_PROGRAMS := $(BUILD)/pmu_exporter $(patsubst %.c,$(BUILD)/%,$(wildcard tests/workloads/*.c))
$(BUILD)/initramfs.cpio: $(GUEST_PROGRAMS) tests/guest/init tests/guest/make-initramfs
	tests/guest/make-initramfs $(SYSROOT) $(GUEST_PROGRAMS) $(SYSROOT)/usr/bin/setpriv \
		$(SYSROOT)/usr/bin/unshare >$@

# The sysroot comes from Debian's archive. Elsewhere the guest's tests skip.
ifneq ($(shell . /etc/os-release && [ $$ID = debian ] && command -v aarch64-linux-gnu-gcc),)
test-programs: guest
endif

.PHONY: guest

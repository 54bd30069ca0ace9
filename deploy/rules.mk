# What `make install` adds to the binary, the Debian package, the image and the plain manifest.

DATADIR ?= $(PREFIX)/share
UNITDIR ?= $(PREFIX)/lib/systemd/system
DOCDIR ?= $(DATADIR)/doc/pmu-exporter
DEB_MAINTAINER ?= pmu_exporter project <root@localhost.localdomain>
IMAGE ?= localhost/pmu-exporter:$(VERSION)
IMAGE_BUILDER ?= $(if $(shell command -v buildah),buildah,docker) build
# Debian has no helm. Without one on PATH, conda-forge's goes into the build folder.
HELM ?= $(or $(shell command -v helm),$(BUILD)/tools/helm/bin/helm)

install: install-data
install-data:
	install -D -m 0644 -t "$(DESTDIR)$(DATADIR)/man/man1" deploy/man/pmu_exporter.1
	install -D -m 0644 -t "$(DESTDIR)$(DOCDIR)" LICENSE $(wildcard README.md config/*.yaml)
	install -D -m 0644 -t "$(DESTDIR)$(DOCDIR)/docs" docs/*.md
	install -D -m 0644 -t "$(DESTDIR)$(DATADIR)/pmu_exporter" deploy/prometheus/rules.yaml
	install -D -m 0644 -t "$(DESTDIR)$(DATADIR)/pmu_exporter/dashboards" dashboards/*.json
	sed 's|@BINDIR@|$(BINDIR)|' deploy/systemd/pmu_exporter.service.in | \
		install -D -m 0644 /dev/stdin "$(DESTDIR)$(UNITDIR)/pmu_exporter.service"

deb: ## Install missing packages, and make a Debian package in the build folder
	@scripts/install-packages build deb
	rm -rf $(BUILD)/deb
	@$(MAKE) -s -j$(JOBS) install DESTDIR=$(BUILD)/deb PREFIX=/usr UNITDIR=/lib/systemd/system
	deploy/debian/make-package $(BUILD)/deb $(VERSION) '$(DEB_MAINTAINER)' $(BUILD)

# buildah 1.28 does not define BUILDPLATFORM in time for the first FROM.
image: ## Build the container image IMAGE; PLATFORM and BASE_IMAGE are optional
	$(IMAGE_BUILDER) -f deploy/Dockerfile -t $(IMAGE) $(addprefix --platform=,$(PLATFORM)) \
		--build-arg=BUILDPLATFORM=linux/$(subst x86_64,amd64,$(subst aarch64,arm64,$(shell uname -m))) \
		$(addprefix --build-arg=BASE_IMAGE=,$(BASE_IMAGE)) .

$(BUILD)/tools/helm/bin/helm:
	micromamba create -q -y -p $(abspath $(BUILD)/tools/helm) -c conda-forge kubernetes-helm=4

manifest: $(HELM) ## Write deploy/kubernetes/pmu-exporter.yaml from the chart
	@mkdir -p $(BUILD)
	deploy/kubernetes/render $(HELM) >$(BUILD)/manifest.yaml
	mv $(BUILD)/manifest.yaml deploy/kubernetes/pmu-exporter.yaml

.PHONY: install-data deb image manifest

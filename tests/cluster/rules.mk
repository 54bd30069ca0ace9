# The watch's test program, and the slow tests of the packages and of a real cluster.

ASK_PODS := tests/cluster/ask_pods
$(BUILD)/$(ASK_PODS): $(BUILD)/$(ASK_PODS).o $(LIBRARY)
	$(LINK)
sanitized-programs: $(BUILD)/$(ASK_PODS)

# ThreadSanitizer cannot share objects with the other sanitizers, and needs only these few.
$(BUILD)/$(ASK_PODS)_threads: $(ASK_PODS).c $(wildcard exporter/kubernetes/*.[ch]) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) -O1 -g -fsanitize=thread -o $@ $(filter-out %.h,$^) $(LDLIBS)
test-programs: $(BUILD)/$(ASK_PODS)_threads $(if $(shell command -v micromamba),$(HELM))

$(BUILD)/tools/kubernetes/bin/kubelet:
	micromamba create -q -y -p $(abspath $(BUILD)/tools/kubernetes) -c conda-forge etcd \
		kubernetes-server=1.34 kubernetes-node=1.34 kubernetes-client=1.34

$(BUILD)/cluster/node/disk.img: $(BUILD)/tools/kubernetes/bin/kubelet tests/cluster/make-node \
		$(wildcard tests/cluster/node/*) scripts/packages/build
	tests/cluster/make-node $(@D) $<

$(BUILD)/cluster/debian.tar:
	@mkdir -p $(@D)
	mmdebstrap --quiet --variant=apt bookworm $@

# The private namespaces keep buildah's mounts, and the cluster's ports, off the machine.
$(BUILD)/cluster/image-%.tar: $(BUILD)/cluster/debian.tar $(BUILD)/pmu_exporter deploy/Dockerfile \
		$(wildcard deploy/image/*)
	unshare --mount tests/cluster/make-image $< $* $@

test-cluster: ## As root: the chart and the .deb on a kubelet and systemd in a guest (slow)
	@scripts/install-packages build test cluster
	@$(MAKE) -s deb $(HELM) $(BUILD)/cluster/node/disk.img $(BUILD)/cluster/image-amd64.tar
	BUILD=$(BUILD) unshare --net $(PYTHON) -m pytest -v --durations=0 \
		$(or $(TESTS),tests/cluster/check_cluster.py tests/cluster/check_service.py)

test-packages: ## As root: the .deb, `make install` from a clone, and both images (slow)
	@scripts/install-packages build test cluster
	@$(MAKE) -s deb $(BUILD)/cluster/image-amd64.tar $(BUILD)/cluster/image-arm64.tar
	BUILD=$(BUILD) $(PYTHON) -m pytest -v -s tests/cluster/check_packages.py

.PHONY: test-cluster test-packages

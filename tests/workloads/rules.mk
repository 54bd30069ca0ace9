# Loads and bystanders for the tests on real kernels. They share no code with the exporter.

WORKLOADS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/workloads/*.c))
$(WORKLOADS): %: %.o
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

test-programs workloads: $(WORKLOADS)

.PHONY: workloads

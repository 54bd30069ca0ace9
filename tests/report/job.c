/* A job with a real flaw and its cure: it checksums blocks, each in memory fresh from the kernel
 * or all in one buffer. Prints the page faults that it took.
 *
 *   job fresh|reused BLOCKS */
#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
	BLOCK_BYTES = 1 << 20
};

#define OWN_FRAME __attribute__((noinline))

static OWN_FRAME uint64_t *new_buffer(void)
{
	void *buffer =
		mmap(NULL, BLOCK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (buffer == MAP_FAILED)
		err(1, "mmap");
	return buffer;
}

static OWN_FRAME void fill_block(uint64_t *words, uint64_t number)
{
	for (size_t i = 0; i < BLOCK_BYTES / sizeof(*words); i++)
		words[i] = number + i;
}

static OWN_FRAME uint64_t checksum(const uint64_t *words)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < BLOCK_BYTES / sizeof(*words); i++)
		sum = (sum * 31 + words[i]) % 1000000007;
	return sum;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: job fresh|reused BLOCKS");
	bool fresh = strcmp(argv[1], "fresh") == 0;
	uint64_t *buffer = new_buffer(), sum = 0;
	struct rusage usage;

	for (long block = atol(argv[2]); block > 0; block--) {
		fill_block(buffer, sum);
		sum = checksum(buffer);
		if (fresh) {
			munmap(buffer, BLOCK_BYTES);
			buffer = new_buffer();
		}
	}
	getrusage(RUSAGE_SELF, &usage);
	printf("%ld\n", usage.ru_minflt);
	return 0;
}

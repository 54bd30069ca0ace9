#include "exporter/http/passwords.h"

#include <crypt.h>
#include <gnutls/crypto.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "exporter/http/limits.h"
#include "support/alloc.h"
#include "support/clock.h"

/* Of a name, hash and password, under a key that only this process knows. */
struct digest {
	unsigned char bytes[32];
};

/* The latest digests. */
struct memory {
	struct digest digests[WEB_MAX_USERS];
	size_t added;
};

struct job {
	struct digest digest;
	struct in6_addr peer;
	char *hash, *password;
	bool user_exists;
};

struct passwords {
	struct digest key;
	int wake_fd;
	pthread_t thread;
	bool thread_started;

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t changed;
	bool stopping;
	struct job queue[HTTP_PASSWORD_QUEUE]; /* the first is being checked */
	size_t queued;
	struct memory right, wrong; /* apart, so that guesses cannot push out the right ones */
};

static void remember(struct memory *memory, const struct digest *digest)
{
	memory->digests[memory->added++ % ARRAY_LEN(memory->digests)] = *digest;
}

static bool remembers(const struct memory *memory, const struct digest *digest)
{
	for (size_t i = 0; i < memory->added && i < ARRAY_LEN(memory->digests); i++)
		if (memcmp(&memory->digests[i], digest, sizeof(*digest)) == 0)
			return true;
	return false;
}

static bool matches(const struct job *job)
{
	struct crypt_data scratch = { 0 };
	const char *hash = crypt_rn(job->password, job->hash, &scratch, sizeof(scratch));

	return hash && gnutls_memcmp(hash, job->hash, strlen(job->hash)) == 0 && job->user_exists;
}

static void remove_first(struct passwords *passwords)
{
	struct job *first = passwords->queue;

	explicit_bzero(first->password, strlen(first->password));
	free(first->password);
	free(first->hash);
	memmove(first, first + 1, --passwords->queued * sizeof(*first));
}

static void rest(struct passwords *passwords, double seconds)
{
	double end = clock_now() + seconds;
	const struct timespec until = { (time_t)end, (long)((end - (time_t)end) * 1e9) };

	while (!passwords->stopping &&
	       !pthread_cond_clockwait(&passwords->changed, &passwords->lock, CLOCK_MONOTONIC,
				       &until))
		;
}

/* Entered and left with the lock held. */
static void check_first(struct passwords *passwords)
{
	struct job job = passwords->queue[0];
	double start = clock_seconds(CLOCK_THREAD_CPUTIME_ID);

	pthread_mutex_unlock(&passwords->lock);
	bool right = matches(&job);

	pthread_mutex_lock(&passwords->lock);
	remember(right ? &passwords->right : &passwords->wrong, &job.digest);
	remove_first(passwords);
	eventfd_write(passwords->wake_fd, 1);
	/* Guesses must not use up a container's CPU quota, which counting shares. */
	if (!right)
		rest(passwords,
		     (clock_seconds(CLOCK_THREAD_CPUTIME_ID) - start) * (HTTP_GUESSING_SHARE - 1));
}

static void *work(void *context)
{
	struct passwords *passwords = context;

	pthread_setname_np(pthread_self(), "passwords");
	pthread_mutex_lock(&passwords->lock);
	while (!passwords->stopping) {
		if (passwords->queued)
			check_first(passwords);
		else
			pthread_cond_wait(&passwords->changed, &passwords->lock);
	}
	pthread_mutex_unlock(&passwords->lock);
	return NULL;
}

struct passwords *passwords_new(int wake_fd)
{
	struct passwords *passwords = xcalloc(1, sizeof(*passwords));

	passwords->wake_fd = wake_fd;
	gnutls_rnd(GNUTLS_RND_KEY, &passwords->key, sizeof(passwords->key));
	pthread_mutex_init(&passwords->lock, NULL);
	pthread_cond_init(&passwords->changed, NULL);
	return passwords;
}

void passwords_free(struct passwords *passwords)
{
	if (!passwords)
		return;
	pthread_mutex_lock(&passwords->lock);
	passwords->stopping = true;
	pthread_cond_signal(&passwords->changed);
	pthread_mutex_unlock(&passwords->lock);
	if (passwords->thread_started)
		pthread_join(passwords->thread, NULL);
	while (passwords->queued)
		remove_first(passwords);
	pthread_cond_destroy(&passwords->changed);
	pthread_mutex_destroy(&passwords->lock);
	free(passwords);
}

static struct in6_addr address_of(const struct sockaddr *peer)
{
	struct in6_addr address = { 0 };

	if (peer->sa_family == AF_INET6)
		return ((const struct sockaddr_in6 *)peer)->sin6_addr;
	address.s6_addr32[3] = ((const struct sockaddr_in *)peer)->sin_addr.s_addr;
	return address;
}

/* When there is no place for it, one comes free with the next wake. */
static void enqueue(struct passwords *passwords, struct job job, const char *hash,
		    const char *password)
{
	for (size_t i = 0; i < passwords->queued; i++)
		if (IN6_ARE_ADDR_EQUAL(&passwords->queue[i].peer, &job.peer) ||
		    memcmp(&passwords->queue[i].digest, &job.digest, sizeof(job.digest)) == 0)
			return;
	if (!passwords->thread_started)
		passwords->thread_started =
			!pthread_create(&passwords->thread, NULL, work, passwords);
	if (!passwords->thread_started || passwords->queued == ARRAY_LEN(passwords->queue))
		return;
	job.hash = xstrdup(hash);
	job.password = xstrdup(password);
	passwords->queue[passwords->queued++] = job;
	pthread_cond_signal(&passwords->changed);
}

enum verdict passwords_check(struct passwords *passwords, const struct labels *users,
			     const char *name, const char *password, const struct sockaddr *peer)
{
	const char *own_hash = labels_get(users, name);
	/* An unknown name costs as much as a known one, so that timing does not give names away. */
	const char *hash = own_hash ?: users->items[0].value;
	struct job job = { .peer = address_of(peer), .user_exists = own_hash };
	char *text = xasprintf("%d%s%s:%s", job.user_exists, hash, name, password);
	int status = gnutls_hmac_fast(GNUTLS_MAC_SHA256, &passwords->key, sizeof(passwords->key),
				      text, strlen(text), &job.digest);
	enum verdict verdict = VERDICT_PENDING;

	explicit_bzero(text, strlen(text));
	free(text);
	pthread_mutex_lock(&passwords->lock);
	if (status < 0 || remembers(&passwords->wrong, &job.digest))
		verdict = VERDICT_WRONG;
	else if (remembers(&passwords->right, &job.digest))
		verdict = VERDICT_RIGHT;
	else
		enqueue(passwords, job, hash, password);
	pthread_mutex_unlock(&passwords->lock);
	return verdict;
}

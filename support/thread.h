/* thread.h - starts a thread with every signal blocked: signals are the main thread's business. */
#pragma once

#include <pthread.h>
#include <signal.h>

/* Returns as pthread_create does. */
static inline int thread_start(pthread_t *thread, void *(*run)(void *), void *context)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int failure = pthread_create(thread, NULL, run, context);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return failure;
}

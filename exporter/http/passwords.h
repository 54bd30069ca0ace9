/* passwords.h - checks passwords against bcrypt hashes in a thread of its own, and remembers the
 * verdicts. So a flood of guesses delays nobody whose password is known, and takes one place in
 * the queue for each address that it comes from. */
#pragma once

#include <sys/socket.h>

#include "config/web.h"

enum verdict {
	VERDICT_PENDING, /* ask again once `wake_fd` is readable */
	VERDICT_RIGHT,
	VERDICT_WRONG,
};

struct passwords;

struct passwords *passwords_new(int wake_fd);	  /* an eventfd */
void passwords_free(struct passwords *passwords); /* accepts NULL */

/* `users` is not empty. */
enum verdict passwords_check(struct passwords *passwords, const struct labels *users,
			     const char *name, const char *password, const struct sockaddr *peer);

/* clients.h - the open connections, each with a deadline. libmicrohttpd's own timeout restarts with
 * every byte, and at its limit it turns newcomers away, so stalling clients could lock out a
 * scraper. Here the one that has stalled longest makes room. One thread owns them. */
#pragma once

#include <microhttpd.h>
#include <sys/queue.h>

#include "exporter/http/bodies.h"
#include "exporter/http/tls.h"

enum client_state {
	CLIENT_NEW,
	CLIENT_WAITING, /* suspended */
	CLIENT_RESUMED, /* and about to be answered, or to wait again */
	CLIENT_SENDING,
	CLIENT_IDLE,
	CLIENT_DROPPED, /* the library has yet to notice */
};

struct client {
	TAILQ_ENTRY(client) link;
	struct MHD_Connection *connection;
	enum client_state state;
	double deadline;
	struct tls *tls;   /* a reference, or NULL */
	bool admitted;	   /* its present request has passed the guard */
	bool hasty;	   /* that request came right after a response */
	struct body *body; /* that is being sent, or NULL */
};

struct clients {
	TAILQ_HEAD(, client) list; /* by the time of their last progress; without the dropped */
	size_t count, bulk_count;
	double trim_at;	      /* when to hand the memory of a past crowd back to the kernel */
	double next_deadline; /* never later than the true one */
	bool resumed;	      /* the library has work that no descriptor shows */
};

void clients_init(struct clients *clients);
struct client *clients_add(struct clients *clients, struct MHD_Connection *connection);
void clients_remove(struct clients *clients, struct client *client);

void client_start_request(struct client *client);
bool client_has_turn(const struct clients *clients, const struct client *client,
		     const struct body *body);

/* Suspends the request until clients_resume, or its turn. False when it has waited long enough. */
bool client_wait(struct clients *clients, struct client *client);
void clients_resume(struct clients *clients);

/* Takes over the reference to `body`, which may be NULL. */
void client_start_response(struct clients *clients, struct client *client, struct body *body);
void client_end_response(struct clients *clients, struct client *client);

bool clients_full(const struct clients *clients);
void client_drop(struct clients *clients, struct client *client);
void clients_drop_stalest(struct clients *clients);
void clients_drop_readers(struct clients *clients, const struct body *body);
void clients_drop_all(struct clients *clients);

/* Acts on the deadlines that have passed. Returns the seconds until the next, or infinity. */
double clients_enforce_deadlines(struct clients *clients);

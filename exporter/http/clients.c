#include "exporter/http/clients.h"

#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "exporter/http/limits.h"
#include "support/alloc.h"
#include "support/clock.h"

enum {
	CROWD = 32, /* connections */
	TRIM_DELAY_SECONDS = 1,
	HUGE_BYTES = 1 << 20,
	CROWDED_SEND_BYTES = 64 << 10,
};

void clients_init(struct clients *clients)
{
	*clients = (struct clients){ .next_deadline = INFINITY, .trim_at = INFINITY };
	TAILQ_INIT(&clients->list);
	/* malloc_trim leaves the free end of a thread's own arena resident, which can be 64 MB. */
	mallopt(M_ARENA_MAX, 1);
}

static int socket_of(const struct client *client)
{
	return MHD_get_connection_info(client->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
		->connect_fd;
}

static void enter(struct clients *clients, struct client *client, enum client_state state,
		  double seconds)
{
	if (client->state == CLIENT_DROPPED)
		return;
	TAILQ_REMOVE(&clients->list, client, link);
	TAILQ_INSERT_TAIL(&clients->list, client, link);
	client->state = state;
	client->deadline = clock_now() + seconds;
	clients->next_deadline = fmin(clients->next_deadline, client->deadline);
}

struct client *clients_add(struct clients *clients, struct MHD_Connection *connection)
{
	struct client *client = xcalloc(1, sizeof(*client));

	client->connection = connection;
	TAILQ_INSERT_TAIL(&clients->list, client, link);
	clients->count++;
	enter(clients, client, CLIENT_NEW, HTTP_FIRST_REQUEST_SECONDS);
	return client;
}

static void unlist(struct clients *clients, struct client *client)
{
	TAILQ_REMOVE(&clients->list, client, link);
	clients->count--;
	client->state = CLIENT_DROPPED;
}

void clients_remove(struct clients *clients, struct client *client)
{
	if (client->state != CLIENT_DROPPED)
		unlist(clients, client);
	client_end_response(clients, client);
	tls_release(client->tls);
	free(client);
}

void client_start_request(struct client *client)
{
	double idle_since = client->deadline - HTTP_NEXT_REQUEST_SECONDS;

	client->admitted = false;
	client->hasty =
		client->state == CLIENT_IDLE && clock_now() - idle_since < HTTP_BULK_PAUSE_MS / 1e3;
}

static bool is_bulk(const struct client *client, const struct body *body)
{
	return client->hasty && body && body_bytes(body)->length >= HTTP_BULK_BYTES;
}

bool client_has_turn(const struct clients *clients, const struct client *client,
		     const struct body *body)
{
	return !is_bulk(client, body) || clients->bulk_count < HTTP_BULK_RESPONSES;
}

bool client_wait(struct clients *clients, struct client *client)
{
	if (client->state != CLIENT_RESUMED)
		enter(clients, client, CLIENT_RESUMED, HTTP_WAIT_SECONDS);
	if (client->state == CLIENT_DROPPED || clock_now() >= client->deadline)
		return false;
	client->state = CLIENT_WAITING;
	clients->next_deadline = fmin(clients->next_deadline, client->deadline);
	MHD_suspend_connection(client->connection);
	return true;
}

static void resume(struct clients *clients, struct client *client)
{
	if (client->state != CLIENT_WAITING)
		return;
	client->state = CLIENT_RESUMED;
	clients->resumed = true;
	MHD_resume_connection(client->connection);
}

void clients_resume(struct clients *clients)
{
	for (struct client *client = TAILQ_FIRST(&clients->list); client;
	     client = TAILQ_NEXT(client, link))
		resume(clients, client);
}

void client_start_response(struct clients *clients, struct client *client, struct body *body)
{
	const int send_buffer = CROWDED_SEND_BYTES;

	/* Each pass of the loop gives every socket all that it takes, which can be megabytes. In a
	 * crowd that makes passes long, and a small response needs several. */
	if (clients->count > CROWD && body && body_bytes(body)->length >= HUGE_BYTES)
		setsockopt(socket_of(client), SOL_SOCKET, SO_SNDBUF, &send_buffer,
			   sizeof(send_buffer));
	client->body = body;
	clients->bulk_count += is_bulk(client, body);
	enter(clients, client, CLIENT_SENDING, HTTP_RESPONSE_SECONDS);
}

static void pass_turn(struct clients *clients)
{
	struct client *next = TAILQ_FIRST(&clients->list);

	clients->bulk_count--;
	while (next && !(next->state == CLIENT_WAITING && next->hasty && next->admitted))
		next = TAILQ_NEXT(next, link);
	if (next)
		resume(clients, next);
}

void client_end_response(struct clients *clients, struct client *client)
{
	if (is_bulk(client, client->body))
		pass_turn(clients);
	body_release(client->body);
	client->body = NULL;
	enter(clients, client, CLIENT_IDLE, HTTP_NEXT_REQUEST_SECONDS);
}

/* The library has no call for this, but closes a connection whose socket is shut down. */
void client_drop(struct clients *clients, struct client *client)
{
	const struct linger discard_unsent = { .l_onoff = 1 };
	int fd = socket_of(client);

	resume(clients, client);
	unlist(clients, client);
	setsockopt(fd, SOL_SOCKET, SO_LINGER, &discard_unsent, sizeof(discard_unsent));
	shutdown(fd, SHUT_RDWR);
}

bool clients_full(const struct clients *clients)
{
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	return clients->count >= HTTP_MAX_CONNECTIONS ||
	       clients->count >= files.rlim_cur / HTTP_DESCRIPTOR_SHARE;
}

void clients_drop_stalest(struct clients *clients)
{
	if (clients->count)
		client_drop(clients, TAILQ_FIRST(&clients->list));
}

void clients_drop_readers(struct clients *clients, const struct body *body)
{
	for (struct client *client = TAILQ_FIRST(&clients->list), *next; client; client = next) {
		next = TAILQ_NEXT(client, link);
		if (client->body == body)
			client_drop(clients, client);
	}
}

void clients_drop_all(struct clients *clients)
{
	while (clients->count)
		clients_drop_stalest(clients);
}

static void sweep(struct clients *clients, double time)
{
	clients->next_deadline = INFINITY;
	for (struct client *client = TAILQ_FIRST(&clients->list), *next; client; client = next) {
		next = TAILQ_NEXT(client, link);
		if (time < client->deadline)
			clients->next_deadline = fmin(clients->next_deadline, client->deadline);
		else if (client->state == CLIENT_WAITING || client->state == CLIENT_RESUMED)
			resume(clients, client);
		else
			client_drop(clients, client);
	}
}

double clients_enforce_deadlines(struct clients *clients)
{
	double time = clock_now();

	if (time >= clients->next_deadline)
		sweep(clients, time);
	if (clients->count > CROWD) {
		clients->trim_at = time + TRIM_DELAY_SECONDS;
	} else if (time >= clients->trim_at) {
		clients->trim_at = INFINITY;
		malloc_trim(0);
	}
	return fmin(clients->next_deadline, clients->trim_at) - time;
}

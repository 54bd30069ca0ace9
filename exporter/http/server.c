/* The server's thread drives libmicrohttpd from a loop of its own, so that it can keep deadlines
 * and choose whom to drop. Other threads touch only `latest`. */
#include "exporter/http/server.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "exporter/http/clients.h"
#include "exporter/http/guard.h"
#include "exporter/http/limits.h"
#include "exporter/http/listener.h"
#include "exporter/http/site.h"
#include "exporter/kernel/kernel.h"
#include "support/alloc.h"
#include "support/thread.h"

enum {
	ACCEPTS_PER_TURN = 256,
	ACCEPT_RETRY_MS = 100,
};

struct http_server {
	struct buffer url;
	int listen_fd, wake_fd;
	struct MHD_Daemon *daemon;
	pthread_t thread;
	bool thread_started;
	atomic_bool stopping;

	const struct http_route *routes;
	struct bodies *bodies;
	struct guard *guard;
	struct clients clients;

	struct {
		pthread_mutex_t lock;
		struct snapshot *snapshot;
		double fresh_until;
		uint64_t serial;
		bool awaited; /* otherwise a snapshot need not wake the thread */
	} latest;
};

/* NULL when the latest is stale. */
static struct snapshot *hold_fresh_snapshot(struct http_server *server, uint64_t *serial)
{
	struct snapshot *snapshot = NULL;

	pthread_mutex_lock(&server->latest.lock);
	if (server->latest.snapshot && kernel_now() <= server->latest.fresh_until)
		snapshot = snapshot_hold(server->latest.snapshot);
	else
		server->latest.awaited = true;
	*serial = server->latest.serial;
	pthread_mutex_unlock(&server->latest.lock);
	return snapshot;
}

static struct reply reply_to(struct http_server *server, struct client *client, const char *path)
{
	if (!client->admitted) {
		guard_refresh(server->guard);
		struct reply refusal = guard_admit(server->guard, client->connection);

		if (refusal.status != MHD_HTTP_OK)
			return refusal;
		client->admitted = true;
	}
	struct site site = { .routes = server->routes, .bodies = server->bodies };
	struct snapshot *snapshot = hold_fresh_snapshot(server, &site.serial);

	site.snapshot = snapshot;
	struct reply reply = site_reply(&site, client->connection, path);

	snapshot_release(snapshot);
	if (client_has_turn(&server->clients, client, reply.body))
		return reply;
	body_release(reply.body);
	return reply_provisional(MHD_HTTP_TOO_MANY_REQUESTS, "Too busy. Pause between requests.\n");
}

static struct client *client_of(struct MHD_Connection *connection)
{
	return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
		->socket_context;
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
				  const char *path, const char *method, const char *version,
				  const char *upload, size_t *upload_size, void **request)
{
	struct http_server *server = context;
	struct client *client = client_of(connection);
	struct reply reply =
		reply_text(MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET and HEAD are served.\n");

	(void)version, (void)upload;
	if (client->state == CLIENT_DROPPED || *upload_size)
		return MHD_NO;
	if (strcmp(method, MHD_HTTP_METHOD_GET) == 0 || strcmp(method, MHD_HTTP_METHOD_HEAD) == 0) {
		/* An answer to the first call would make the library close the connection. */
		if (!*request) {
			*request = client;
			client_start_request(client);
			return MHD_YES;
		}
		reply = reply_to(server, client, path);
	}
	if (reply.provisional && client_wait(&server->clients, client))
		return MHD_YES;
	client_start_response(&server->clients, client, reply.body);
	for (const struct body *excess; (excess = bodies_take_excess(server->bodies));)
		clients_drop_readers(&server->clients, excess);
	/* After a change of certificates, a client must prove itself anew. */
	reply.last = client->tls != guard_tls(server->guard);
	return reply_send(&reply, guard_headers(server->guard), connection);
}

static void on_request_end(void *context, struct MHD_Connection *connection, void **request,
			   enum MHD_RequestTerminationCode why)
{
	struct http_server *server = context;

	(void)request, (void)why;
	client_end_response(&server->clients, client_of(connection));
}

static struct client *welcome(struct http_server *server, struct MHD_Connection *connection)
{
	struct client *client = clients_add(&server->clients, connection);

	guard_refresh(server->guard);
	if (guard_tls(server->guard)) {
		gnutls_session_t session =
			MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)
				->tls_session;

		client->tls = tls_apply(guard_tls(server->guard), session);
		if (!client->tls)
			client_drop(&server->clients, client);
	}
	return client;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **client,
			  enum MHD_ConnectionNotificationCode event)
{
	struct http_server *server = context;

	if (event == MHD_CONNECTION_NOTIFY_STARTED)
		*client = welcome(server, connection);
	else
		clients_remove(&server->clients, *client);
}

/* False when descriptors or memory have run out, so that the listener stays readable. */
static bool accept_clients(struct http_server *server)
{
	for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
		struct sockaddr_storage peer;
		socklen_t size = sizeof(peer);
		int fd = accept4(server->listen_fd, (struct sockaddr *)&peer, &size,
				 SOCK_NONBLOCK | SOCK_CLOEXEC);

		if (fd < 0 && (errno == EAGAIN || errno == ECONNABORTED))
			return true;
		bool full = fd < 0 || clients_full(&server->clients);

		if (full)
			clients_drop_stalest(&server->clients);
		if (fd < 0)
			return false;
		MHD_add_connection(server->daemon, fd, (struct sockaddr *)&peer, size);
	}
	return true;
}

static int milliseconds_to_sleep(struct http_server *server, bool accepting)
{
	double longest = ceil(clients_enforce_deadlines(&server->clients) * 1000);
	MHD_UNSIGNED_LONG_LONG library;

	if (MHD_get_timeout(server->daemon, &library) == MHD_YES)
		longest = fmin(longest, library);
	if (server->clients.resumed)
		return 0;
	return (int)fmin(longest, accepting ? INT_MAX : ACCEPT_RETRY_MS);
}

static void run_library(struct http_server *server)
{
	server->clients.resumed = false;
	MHD_run(server->daemon);
}

static void *serve(void *context)
{
	struct http_server *server = context;
	int library_fd = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
	bool accepting = true;

	while (!server->stopping) {
		struct pollfd watched[] = {
			{ .fd = server->wake_fd, .events = POLLIN },
			{ .fd = accepting ? server->listen_fd : -1, .events = POLLIN },
			{ .fd = library_fd, .events = POLLIN },
		};
		eventfd_t wakes;

		poll(watched, ARRAY_LEN(watched), milliseconds_to_sleep(server, accepting));
		if (watched[0].revents && eventfd_read(server->wake_fd, &wakes) == 0)
			clients_resume(&server->clients);
		accepting = !watched[1].revents || accept_clients(server);
		run_library(server);
	}
	/* The library refuses to stop with connections suspended. */
	clients_drop_all(&server->clients);
	run_library(server);
	return NULL;
}

static bool start_library(struct http_server *server, struct error *err)
{
	/* Dropped connections count for the library until its next turn. */
	unsigned connections = HTTP_MAX_CONNECTIONS + 2 * ACCEPTS_PER_TURN;
	bool secure = guard_tls(server->guard);

	/* clang-format off */
	server->daemon = MHD_start_daemon(
		MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME |
			(secure ? MHD_USE_TLS : 0),
		0, NULL, NULL, on_request, server,
		MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
		MHD_OPTION_NOTIFY_COMPLETED, on_request_end, server,
		MHD_OPTION_CONNECTION_LIMIT, connections,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)HTTP_CONNECTION_BYTES,
		MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1,
		secure ? MHD_OPTION_HTTPS_CERT_CALLBACK : MHD_OPTION_END, tls_no_certificate,
		MHD_OPTION_END);
	/* clang-format on */
	return (server->daemon && server->wake_fd >= 0) ||
	       FAIL(err, "cannot start the HTTP server: %s; check the limit on open files",
		    strerror(errno));
}

/* Signals are the main thread's business, and a vanished client's SIGPIPE is nobody's. */
static bool start_thread(struct http_server *server, struct error *err)
{
	int cause = thread_start(&server->thread, serve, server);

	if (cause)
		return FAIL(err, "cannot start the HTTP server: %s; check the limit on tasks",
			    strerror(cause));
	pthread_setname_np(server->thread, "http");
	server->thread_started = true;
	return true;
}

static bool open_doors(struct http_server *server, const struct http_options *options,
		       struct error *err)
{
	server->guard = guard_new(options->web_config_file, server->wake_fd, err);
	if (!server->guard)
		return false;
	buffer_add_text(&server->url, guard_tls(server->guard) ? "https://" : "http://");
	server->listen_fd = listener_open(options->listen_address, &server->url, err);
	return server->listen_fd >= 0;
}

struct http_server *http_server_start(const struct http_options *options, struct error *err)
{
	struct http_server *server = xcalloc(1, sizeof(*server));

	server->listen_fd = -1;
	server->wake_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
	server->routes = options->routes;
	server->bodies = bodies_new();
	clients_init(&server->clients);
	pthread_mutex_init(&server->latest.lock, NULL);
	if (open_doors(server, options, err) && start_library(server, err) &&
	    start_thread(server, err))
		return server;
	http_server_stop(server);
	return NULL;
}

void http_server_stop(struct http_server *server)
{
	if (!server)
		return;
	if (server->thread_started) {
		server->stopping = true;
		eventfd_write(server->wake_fd, 1);
		pthread_join(server->thread, NULL);
	}
	if (server->daemon)
		MHD_stop_daemon(server->daemon);
	guard_free(server->guard);
	if (server->listen_fd >= 0)
		close(server->listen_fd);
	if (server->wake_fd >= 0)
		close(server->wake_fd);
	bodies_free(server->bodies);
	snapshot_release(server->latest.snapshot);
	pthread_mutex_destroy(&server->latest.lock);
	buffer_free(&server->url);
	free(server);
}

const char *http_server_url(const struct http_server *server)
{
	return server->url.data;
}

void http_server_publish(struct http_server *server, struct snapshot *snapshot, double fresh_until)
{
	pthread_mutex_lock(&server->latest.lock);
	struct snapshot *previous = server->latest.snapshot;

	server->latest.snapshot = snapshot_hold(snapshot);
	server->latest.fresh_until = fresh_until;
	server->latest.serial += snapshot != previous;
	if (server->latest.awaited)
		eventfd_write(server->wake_fd, 1);
	server->latest.awaited = false;
	pthread_mutex_unlock(&server->latest.lock);
	snapshot_release(previous);
}

void http_server_describe(struct http_server *server, struct snapshot *snapshot)
{
	bodies_describe(server->bodies, snapshot);
}

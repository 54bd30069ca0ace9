#include "exporter/http/listener.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "exporter/http/server.h"
#include "support/alloc.h"

enum {
	/* Without this limit the kernel holds megabytes, at our expense, for each client that does
	 * not read. Unlike a small send buffer, it does not slow a distant client. */
	UNSENT_BYTES = 64 << 10,
};

/* Returns the host, for the caller to free, or NULL. */
static char *split_address(const char *address, const char **port)
{
	const char *colon = strrchr(address, ':');

	if (!colon)
		return NULL;
	size_t length = (size_t)(colon - address);

	*port = colon + 1;
	if (!**port || (*port)[strspn(*port, "0123456789")] || strtol(*port, NULL, 10) > UINT16_MAX)
		return NULL;
	if (address[0] == '[' && colon[-1] == ']')
		return xstrndup(address + 1, length - 2);
	return strcspn(address, ":/[]") < length ? NULL : xstrndup(address, length);
}

static void set_option(int fd, int level, int name, int value)
{
	setsockopt(fd, level, name, &value, sizeof(value));
}

static int listen_at(const struct addrinfo *place)
{
	int fd = socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -errno;
	set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
	set_option(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, UNSENT_BYTES);
	if (place->ai_family == AF_INET6)
		set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
	if (bind(fd, place->ai_addr, place->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
		return fd;
	int cause = errno;

	close(fd);
	return -cause;
}

/* The first of the family's places that exists here. A port in use ends the search: a second
 * exporter must not come up unnoticed on the name's other address. */
static int listen_at_first(const struct addrinfo *places, int family)
{
	int fd = -EADDRNOTAVAIL;

	for (; places && fd == -EADDRNOTAVAIL; places = places->ai_next)
		if (places->ai_family == family)
			fd = listen_at(places);
	return fd == -EAFNOSUPPORT ? -EADDRNOTAVAIL : fd;
}

static const char *remedy_for(int cause)
{
	switch (cause) {
	case EADDRINUSE:
		return "stop the program that has the port (`ss -ltnp` names it), or choose "
		       "another";
	case EACCES:
		return "choose a port above 1023";
	default:
		return "choose one of this machine's addresses, or :PORT for all of them,";
	}
}

static void add_bound_address(int fd, struct buffer *out)
{
	struct sockaddr_storage address = { 0 };
	socklen_t size = sizeof(address);
	char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";

	getsockname(fd, (struct sockaddr *)&address, &size);
	getnameinfo((struct sockaddr *)&address, size, host, sizeof(host), port, sizeof(port),
		    NI_NUMERICHOST | NI_NUMERICSERV);
	buffer_printf(out, address.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
}

int listener_open(const char *address, struct buffer *bound, struct error *err)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM,
					.ai_flags = AI_PASSIVE | AI_NUMERICSERV };
	struct addrinfo *places;
	const char *port;
	char *host = split_address(address, &port);

	if (!host) {
		error_set(err,
			  "\"%s\" is not an address to listen on; write HOST:PORT, [IPV6]:PORT or "
			  ":PORT, with a port up to 65535, such as " DEFAULT_LISTEN_ADDRESS,
			  address);
		return -1;
	}
	bool everywhere = !*host;
	int status = getaddrinfo(everywhere ? NULL : host, port, &hints, &places);

	free(host);
	if (status) {
		error_set(err, "cannot listen on %s: %s; check the host's name", address,
			  gai_strerror(status));
		return -1;
	}
	/* IPv6's wildcard takes IPv4 too. */
	int fd = listen_at_first(places, everywhere ? AF_INET6 : AF_INET);

	if (fd == -EADDRNOTAVAIL)
		fd = listen_at_first(places, everywhere ? AF_INET : AF_INET6);
	freeaddrinfo(places);
	if (fd < 0) {
		error_set(err, "cannot listen on %s: %s; %s with --web.listen-address", address,
			  strerror(-fd), remedy_for(-fd));
		return -1;
	}
	add_bound_address(fd, bound);
	return fd;
}

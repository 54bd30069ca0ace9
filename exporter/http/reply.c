#include "exporter/http/reply.h"

#include "exporter/http/negotiation.h"

#define POLICY_HEADER "Content-Security-Policy"

static const char *content_type(const struct reply *reply)
{
	if (!reply->body)
		return "text/plain; charset=utf-8";
	return reply->key.route ? reply->key.route->content_type
				: format_content_type(reply->key.format);
}

static const char *content_security_policy(const struct http_route *route)
{
	return route && route->content_security_policy
		       ? route->content_security_policy
		       : "default-src 'none'; frame-ancestors 'none'";
}

static void add_headers(struct MHD_Response *response, const struct reply *reply,
			const struct labels *headers)
{
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, content_type(reply));
	MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
	MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
	if (!labels_get(headers, POLICY_HEADER))
		MHD_add_response_header(response, POLICY_HEADER,
					content_security_policy(reply->key.route));
	for (size_t i = 0; i < headers->count; i++)
		MHD_add_response_header(response, headers->items[i].name, headers->items[i].value);
	if (reply->key.gzip)
		MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_ENCODING, "gzip");
	if (reply->last)
		MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
	if (reply->status == MHD_HTTP_METHOD_NOT_ALLOWED)
		MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	if (reply->status == MHD_HTTP_UNAUTHORIZED)
		MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE,
					"Basic realm=\"pmu_exporter\", charset=\"UTF-8\"");
}

enum MHD_Result reply_send(const struct reply *reply, const struct labels *headers,
			   struct MHD_Connection *request)
{
	struct MHD_Response *response = MHD_create_response_from_buffer(
		reply->body ? body_bytes(reply->body)->length : strlen(reply->text),
		reply->body ? body_bytes(reply->body)->data : (char *)reply->text,
		MHD_RESPMEM_PERSISTENT);

	if (!response)
		return MHD_NO;
	add_headers(response, reply, headers);
	enum MHD_Result result = MHD_queue_response(request, reply->status, response);

	MHD_destroy_response(response);
	return result;
}

#include "exporter/http/tls.h"

#include <arpa/inet.h>
#include <gnutls/x509.h>
#include <stdlib.h>

#include "support/alloc.h"

enum {
	NAME_MAX_BYTES = 2048
};

struct tls {
	int references;
	gnutls_certificate_credentials_t credentials;
	gnutls_priority_t priorities;
	bool verifies_clients;
};

static gnutls_datum_t datum_of(const struct pem *pem)
{
	return (gnutls_datum_t){ (unsigned char *)pem->text.data, (unsigned)pem->text.length };
}

static bool set_certificates(struct tls *tls, const struct web_config *config, struct error *err)
{
	gnutls_datum_t certificate = datum_of(&config->certificate), key = datum_of(&config->key);
	gnutls_datum_t ca = datum_of(&config->client_ca);
	int status = gnutls_certificate_allocate_credentials(&tls->credentials);

	if (status >= 0)
		status = gnutls_certificate_set_x509_key_mem(tls->credentials, &certificate, &key,
							     GNUTLS_X509_FMT_PEM);
	if (status < 0)
		return NODE_FAIL(config->certificate.node, err,
				 "cannot use the certificate with its key (%s); give a matching "
				 "pair in PEM, the key without a passphrase",
				 gnutls_strerror(status));
	tls->verifies_clients = ca.size;
	if (ca.size &&
	    gnutls_certificate_set_x509_trust_mem(tls->credentials, &ca, GNUTLS_X509_FMT_PEM) <= 0)
		return NODE_FAIL(config->client_ca.node, err,
				 "%s holds no certificate; give the clients' CA in PEM",
				 config->client_ca.node->key->text);
	return true;
}

static bool set_priorities(struct tls *tls, const struct web_config *config, struct error *err)
{
	static const char *const groups[] = { [CURVE_X25519] = "X25519",
					      [CURVE_P256] = "SECP256R1",
					      [CURVE_P384] = "SECP384R1",
					      [CURVE_P521] = "SECP521R1" };
	struct buffer text = { 0 };

	buffer_add_text(&text, "NORMAL:-KX-ALL:+ECDHE-ECDSA:+ECDHE-RSA:-CIPHER-ALL:+AES-128-GCM:"
			       "+AES-256-GCM:+CHACHA20-POLY1305:-GROUP-ALL:-VERS-ALL");
	if (config->max_version == TLS_1_3)
		buffer_add_text(&text, ":+VERS-TLS1.3");
	if (config->min_version == TLS_1_2)
		buffer_add_text(&text, ":+VERS-TLS1.2");
	for (size_t i = 0; i < config->curve_count; i++)
		buffer_printf(&text, ":+GROUP-%s", groups[config->curves[i]]);
	if (config->server_precedence)
		buffer_add_text(&text, ":%SERVER_PRECEDENCE");
	int status = gnutls_priority_init(&tls->priorities, buffer_text(&text), NULL);

	buffer_free(&text);
	return status >= 0 ||
	       NODE_FAIL(config->certificate.node, err,
			 "cannot offer these TLS versions and curves (%s); check the system's "
			 "cryptographic policy",
			 gnutls_strerror(status));
}

struct tls *tls_new(const struct web_config *config, struct error *err)
{
	struct tls *tls = xcalloc(1, sizeof(*tls));

	tls->references = 1;
	if (set_certificates(tls, config, err) && set_priorities(tls, config, err))
		return tls;
	tls_release(tls);
	return NULL;
}

void tls_release(struct tls *tls)
{
	if (!tls || --tls->references)
		return;
	if (tls->credentials)
		gnutls_certificate_free_credentials(tls->credentials);
	if (tls->priorities)
		gnutls_priority_deinit(tls->priorities);
	free(tls);
}

struct tls *tls_apply(struct tls *tls, gnutls_session_t session)
{
	static gnutls_typed_vdata_st for_clients = { GNUTLS_DT_KEY_PURPOSE_OID,
						     (unsigned char *)GNUTLS_KP_TLS_WWW_CLIENT, 0 };

	if (gnutls_priority_set(session, tls->priorities) < 0 ||
	    gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, tls->credentials) < 0)
		return NULL;
	if (tls->verifies_clients) {
		gnutls_certificate_server_set_request(session, GNUTLS_CERT_REQUIRE);
		gnutls_session_set_verify_cert2(session, &for_clients, 1, 0);
	}
	tls->references++;
	return tls;
}

static bool has_name_among(gnutls_x509_crt_t certificate, const struct strings *names)
{
	for (unsigned i = 0;; i++) {
		char name[NAME_MAX_BYTES + 1] = "", address[INET6_ADDRSTRLEN];
		size_t size = NAME_MAX_BYTES;
		int type = gnutls_x509_crt_get_subject_alt_name(certificate, i, name, &size, NULL);
		bool is_text = type == GNUTLS_SAN_DNSNAME || type == GNUTLS_SAN_RFC822NAME ||
			       type == GNUTLS_SAN_URI;

		if (type < 0)
			return false;
		if (is_text && strlen(name) == size && strings_contain(names, name))
			return true;
		if (type == GNUTLS_SAN_IPADDRESS &&
		    inet_ntop(size == sizeof(struct in_addr) ? AF_INET : AF_INET6, name, address,
			      sizeof(address)) &&
		    strings_contain(names, address))
			return true;
	}
}

bool tls_peer_is_among(gnutls_session_t session, const struct strings *names)
{
	unsigned count;
	const gnutls_datum_t *chain = gnutls_certificate_get_peers(session, &count);
	gnutls_x509_crt_t certificate;

	if (!chain || gnutls_x509_crt_init(&certificate) < 0)
		return false;
	bool found = gnutls_x509_crt_import(certificate, chain, GNUTLS_X509_FMT_DER) >= 0 &&
		     has_name_among(certificate, names);

	gnutls_x509_crt_deinit(certificate);
	return found;
}

int tls_no_certificate(gnutls_session_t session, const gnutls_datum_t *issuers, int issuer_count,
		       const gnutls_pk_algorithm_t *algorithms, int algorithm_count,
		       gnutls_pcert_st **chain, unsigned *length, gnutls_privkey_t *key)
{
	(void)session, (void)issuers, (void)issuer_count, (void)algorithms, (void)algorithm_count;
	(void)chain, (void)length, (void)key;
	return -1;
}

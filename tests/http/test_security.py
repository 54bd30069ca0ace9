"""--web.config.file: TLS, client certificates, passwords, headers and the rate limit."""

import re
import select
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
import yaml

from harness.certificates import Certificates, only, password_hash
from harness.exporter import Exporter, wait_for
from harness.prometheus import prometheus_scraping
from harness.web import Publisher, ask, connect, fetch, login, raw_client, start_error

TLS = {"cert_file": "server.crt", "key_file": "server.key"}
MUTUAL = {**TLS, "client_auth_type": "RequireAndVerifyClientCert", "client_ca_file": "ca.crt"}
REFUSED = (ssl.SSLError, ConnectionError)
V1_1, V1_2, V1_3 = ssl.TLSVersion.TLSv1_1, ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3


@pytest.fixture
def pki(tmp_path):
    return Certificates(tmp_path)


def write(folder, tls=None, users=None, **rest):
    settings = {"tls_server_config": tls, "basic_auth_users": users, **rest}
    text = yaml.dump({key: value for key, value in settings.items() if value})
    (folder / "next").write_text(text)
    return (folder / "next").replace(folder / "web.yaml")


def status(server, headers=None, **options):
    try:
        return fetch(server.url, "/-/healthy", headers, **options).status
    except ssl.SSLCertVerificationError:
        raise
    except REFUSED:
        return "refused"


def handshake(url, context):
    connection = connect(url, context)
    connection.connect()
    return connection.sock


@pytest.mark.parametrize("version", [V1_2, V1_3])
def test_only_the_right_client_certificate_is_let_in(pki, version):
    pki.issue("other-ca", issuer=None)
    pki.issue("stranger", issuer="other-ca")
    pki.issue_expired("expired")
    pki.issue("vouched-by-a-client", issuer="client")
    with Publisher(write(pki.folder, MUTUAL)) as server:
        assert status(server, tls=pki.client("client", version)) == 200
        for name in (None, "stranger", "other-ca", "expired", "server", "vouched-by-a-client"):
            assert status(server, tls=pki.client(name, version)) == "refused", name
        assert status(server) == "refused"


def test_this_client_can_speak_tls_1_1(pki):
    """Otherwise the refusal below would prove nothing."""
    context = only(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), V1_1)
    context.load_cert_chain(pki.folder / "server.crt", pki.folder / "server.key")
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        pool.submit(lambda: context.wrap_socket(listener.accept()[0], server_side=True))
        url = f"https://127.0.0.1:{listener.getsockname()[1]}"
        assert handshake(url, pki.client(version=V1_1)).version() == "TLSv1.1"


@pytest.mark.parametrize("limits, accepted", [
    ({}, [V1_2, V1_3]), ({"min_version": "TLS13"}, [V1_3]), ({"max_version": "TLS12"}, [V1_2])])
def test_tls_versions(pki, limits, accepted):
    with Publisher(write(pki.folder, {**TLS, **limits})) as server:
        assert [version for version in (V1_1, V1_2, V1_3)
                if status(server, tls=pki.client(version=version)) == 200] == accepted


@pytest.mark.parametrize("server_first, cipher", [(True, "AES128"), (False, "AES256")])
def test_curves_and_ciphers(pki, server_first, cipher):
    def client(curve, ciphers):
        context = pki.client(version=V1_3 if not ciphers else V1_2)
        context.set_ecdh_curve(curve)
        context.set_ciphers(ciphers or "DEFAULT")
        return context

    with Publisher(write(pki.folder, {**TLS, "curve_preferences": ["CurveP384", "CurveP256"],
                                      "prefer_server_cipher_suites": server_first})) as server:
        assert status(server, tls=client("secp384r1", None)) == 200
        assert status(server, tls=client("secp521r1", None)) == "refused"
        assert status(server, tls=client("prime256v1", "ECDHE-ECDSA-AES128-SHA")) == "refused"
        both = client("prime256v1", "ECDHE-ECDSA-AES256-GCM-SHA384:ECDHE-ECDSA-AES128-GCM-SHA256")
        assert cipher in handshake(server.url, both).cipher()[0]


def test_allowed_names_with_inline_certificates(pki):
    allowed = {"DNS": "a.example", "IP": "10.1.2.3", "email": "a@a.example", "URI": "spiffe://a/b"}
    tls = {key: (pki.folder / name).read_text() for key, name in
           [("cert", "server.crt"), ("key", "server.key"), ("client_ca", "ca.crt")]}
    tls.update(client_auth_type="RequireAndVerifyClientCert",
               client_allowed_sans=list(allowed.values()))
    with Publisher(write(pki.folder, tls)) as server:
        for kind, name in allowed.items():
            for suffix, expected in [("", 200), ("0", 403)]:
                pki.issue("named", f"DNS:first.example,{kind}:{name}{suffix}")
                assert status(server, tls=pki.client("named")) == expected


def test_renewed_certificates_need_no_restart(pki):
    def serial():
        return handshake(server.url, pki.client("client")).getpeercert()["serialNumber"]

    with Publisher(write(pki.folder, MUTUAL)) as server:
        server.publish(2000)
        old, kept = serial(), connect(server.url, pki.client("client"))
        assert ask(kept).headers["Connection"] != "close"
        pki.issue("new", "IP:127.0.0.1", "serverAuth")
        (pki.folder / "new.crt").replace(pki.folder / "server.crt")
        wait_for(lambda: serial() == old and "matching pair" in server.log(), "the complaint")
        (pki.folder / "new.key").replace(pki.folder / "server.key")
        wait_for(lambda: serial() != old, "the new certificate")
        last = ask(kept)
        assert (last.status, last.headers["Connection"]) == (200, "close")
        assert server.log().count("keeping the old") == 1

        pki.issue("other-ca", issuer=None)
        write(pki.folder, {**MUTUAL, "client_ca_file": "other-ca.crt"})
        wait_for(lambda: status(server, tls=pki.client("client")) == "refused", "the new CA")


def test_passwords(tmp_path):
    users = {"ada": password_hash("pä:ss"), "bob": password_hash("b").replace("$2y$", "$2b$")}
    with Publisher(write(tmp_path, users=users)) as server:
        server.publish()
        for _ in ("checked", "remembered"):
            for name, password, expected in [
                    ("ada", "pä:ss", 200), ("bob", "b", 200), ("ada", "b", 401), ("ada", "", 401),
                    ("eve", "pä:ss", 401), ("", "pä:ss", 401), ("ada", users["ada"], 401),
                    ("ada", "x" * 3000, 401)]:
                assert status(server, login(name, password)) == expected, (name, password)
        for path in ("/metrics", "/", "/-/ready", "/x"):
            for headers in ({}, {"Authorization": "Basic !"}, {"Authorization": "Bearer x"}):
                refusal = fetch(server.url, path, headers)
                assert refusal.status == 401 and "Basic" in refusal.headers["WWW-Authenticate"]
        connection = connect(server.url)
        assert [ask(connection, headers=headers).status
                for headers in (login("bob", "b"), {})] == [200, 401]

        write(tmp_path, users={"ada": password_hash("new")})
        wait_for(lambda: status(server, login("ada", "new")) == 200, "the new password")
        assert status(server, login("ada", "pä:ss")) == status(server, login("bob", "b")) == 401


def test_a_truncated_file_does_not_open_the_door(tmp_path):
    with Publisher(write(tmp_path, users={"ada": password_hash("a")})) as server:
        (tmp_path / "web.yaml").write_text("")
        wait_for(lambda: status(server) == 401 and "needs a restart" in server.log(), "the warning")
        assert (status(server), status(server, login("ada", "a"))) == (401, 200)


def test_guesses_do_not_queue_before_others(tmp_path):
    """The guesses need minutes of hashing; both users are answered before a tenth of them is."""
    users = {"ada": password_hash("a", cost=10), "bob": password_hash("b")}
    with Publisher(write(tmp_path, users=users)) as server:
        assert status(server, login("ada", "a")) == 200
        guesses = [raw_client(server.url, "GET / HTTP/1.0\r\nAuthorization: {Authorization}\r\n\r\n"
                              .format(**login("ada", number)).encode()) for number in range(200)]
        assert status(server, login("ada", "a")) == 200
        assert status(server, login("bob", "b"), source="127.0.0.2") == 200
        checked = [guess for guess in select.select(guesses, [], [], 0)[0]
                   if b" 401 " in guess.recv(100)]
        assert len(checked) < 20


def test_headers_and_rate_limit(tmp_path):
    headers = {"Content-Security-Policy": "default-src *", "X-Frame-Options": "deny",
               "X-Content-Type-Options": "nosniff", "Strict-Transport-Security": "max-age=60"}
    with Publisher(write(tmp_path, users={"ada": password_hash("a")},
                         http_server_config={"http2": False, "headers": headers},
                         rate_limit={"interval": "1h", "burst": 3})) as server:
        for _ in range(5):
            response = fetch(server.url)
            assert {name: ",".join(response.headers.get_all(name)) for name in headers} == headers
        assert [status(server, login("ada", "a")) for _ in range(5)] == [200] * 3 + [429] * 2
        write(tmp_path, users={"ada": password_hash("a")}, rate_limit={"interval": "1s"})
        wait_for(lambda: status(server, login("ada", "a")) == 200, "the new limit")
        wait_for(lambda: status(server, login("ada", "a")) == 429, "the allowance's end")
        wait_for(lambda: status(server, login("ada", "a")) == 200, "a new allowance")


def test_bad_settings_are_refused_by_name(pki):
    for settings, complaint in [
        ({"tls": {**TLS, "cipher_suites": ["TLS_AES_128_GCM_SHA256"]}}, "cipher_suites is not"),
        ({"http_server_config": {"http2": True}}, "http2 is not supported"),
        ({"http_server_config": {"headers": {"Server": "x"}}}, 'unknown key "Server"'),
        ({"http_server_config": {"headers": {"X-XSS-Protection": "1\r\nA: b"}}}, "one line"),
        ({"tls": {**TLS, "min_version": "TLS11"}}, "min_version; choose TLS12 or TLS13"),
        ({"tls": {**TLS, "min_version": "TLS13", "max_version": "TLS12"}}, "below min_version"),
        ({"tls": {**MUTUAL, "client_auth_type": "RequestClientCert"}}, "valid client_auth_type"),
        ({"tls": {**TLS, "client_ca_file": "ca.crt"}}, "client_ca_file would have no effect"),
        ({"tls": {**TLS, "client_allowed_sans": ["a"]}}, "client_allowed_sans would have no"),
        ({"tls": {**MUTUAL, "client_allowed_sans": []}}, "allows nobody"),
        ({"tls": {**MUTUAL, "client_ca_file": ""}}, "add client_ca_file"),
        ({"tls": {**MUTUAL, "client_ca_file": "ca.key"}}, "holds no certificate"),
        ({"tls": {**MUTUAL, "client_ca_file": "/dev/null"}}, "/dev/null is empty"),
        ({"tls": {"cert_file": "server.crt"}}, "add key_file"),
        ({"tls": {**TLS, "key": "secret"}}, "both key and key_file"),
        ({"tls": {**TLS, "key_file": "client.key"}}, "give a matching pair"),
        ({"tls": {**TLS, "key_file": "gone.key"}}, f"cannot read {pki.folder}/gone.key"),
        ({"tls": {**TLS, "certfile": "x"}}, 'did you mean "cert_file"'),
        ({"users": {"ada": "secret"}}, "password of ada is not a bcrypt hash"),
        ({"users": {"ada": None}}, "password of ada is not a bcrypt hash"),
        ({"users": "ada:secret"}, "write NAME: HASH"),
        ({"rate_limit": {"interval": "1s", "burst": 0}}, "from 1 to"),
    ]:
        message = start_error("127.0.0.1:0", write(pki.folder, **settings))
        assert re.match(rf"{pki.folder}/web.yaml:\d+:\d+: ", message) and complaint in message
        assert "secret" not in message


def test_prometheus_scrapes_the_daemon_with_the_right_credentials(pki):
    pki.issue("other-ca", issuer=None)
    pki.issue("stranger", issuer="other-ca")
    web = write(pki.folder, MUTUAL, {"ada": password_hash("right")})
    subprocess.run(["promtool", "check", "web-config", web], check=True, capture_output=True)

    def job(certificate, password):
        files = {"cert_file": f"{certificate}.crt", "key_file": f"{certificate}.key"}
        return {"scheme": "https", "basic_auth": {"username": "ada", "password": password},
                "tls_config": {"ca_file": "ca.crt", **(files if certificate else {})}}

    with (Exporter(f"--web.config.file={web}") as exporter,
          prometheus_scraping(urlsplit(exporter.url).netloc, pki.folder,
                              right=job("client", "right"), wrong=job("client", "wrong"),
                              nameless=job(None, "right"),
                              stranger=job("stranger", "right")) as query):
        wait_for(lambda: len(query("up")) == 4, "a scrape of each job")
        wait_for(lambda: query('pmu_exporter_info{job="right"}'), "the exporter's series")
        assert {labels["job"]: up for labels, up in query("max_over_time(up[5m])")} == {
            "right": 1, "wrong": 0, "nameless": 0, "stranger": 0}

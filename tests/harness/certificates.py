"""Throwaway certificates, made by openssl, and bcrypt hashes."""

import ssl
import subprocess
import warnings


def password_hash(password, cost=4):
    return subprocess.check_output(["htpasswd", "-nbBC", str(cost), "", password], text=True)[1:61]


class Certificates:
    """Writes NAME.crt and NAME.key into a folder."""

    def __init__(self, folder):
        self.folder = folder
        self.issue("ca", issuer=None)
        self.issue("server", "IP:127.0.0.1", "serverAuth")
        self.issue("client", "DNS:prometheus.example")

    def issue(self, name, names="DNS:other.example", purpose="clientAuth", issuer="ca"):
        command = ["openssl", "req", "-x509", "-newkey", "ec", "-nodes", "-days", "2",
                   "-pkeyopt", "ec_paramgen_curve:P-256", "-subj", f"/CN={name}",
                   "-keyout", f"{name}.key", "-out", f"{name}.crt"]
        if issuer:
            command += ["-CA", f"{issuer}.crt", "-CAkey", f"{issuer}.key",
                        "-addext", "basicConstraints=CA:FALSE",
                        "-addext", f"subjectAltName={names}",
                        "-addext", f"extendedKeyUsage={purpose}"]
        self._run(command)

    def issue_expired(self, name):
        self.issue(name)
        self._run(f"openssl req -new -key {name}.key -subj /CN={name} -out request".split())
        self._run(f"openssl x509 -req -in request -CA ca.crt -CAkey ca.key -days -1 "
                  f"-out {name}.crt".split())

    def _run(self, command):
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def client(self, name=None, version=None):
        context = ssl.create_default_context(cafile=self.folder / "ca.crt")
        if name:
            context.load_cert_chain(self.folder / f"{name}.crt", self.folder / f"{name}.key")
        if version:
            only(context, version)
        return context


def only(context, version):
    context.set_ciphers("DEFAULT:@SECLEVEL=0")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        context.minimum_version = context.maximum_version = version
    return context

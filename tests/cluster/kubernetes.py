"""A cluster of one node. The control plane runs here, where it is fast. kubelet rewrites kernel
settings, so it and containerd run in the guest."""

import json
import os
import subprocess
import time

from cluster.api_server import make_certificate
from cluster.node import FILES, HOST_ADDRESS, NODE_ADDRESS, PATIENCE
from harness import BUILD
from harness.exporter import wait_for

TOOLS = BUILD / "tools/kubernetes/bin"
TOKEN = "administrator"


def kubeconfig(address):
    return json.dumps({
        "apiVersion": "v1", "kind": "Config", "current-context": "test",
        "clusters": [{"name": "test", "cluster": {"server": f"https://{address}",
                                                  "insecure-skip-tls-verify": True}}],
        "users": [{"name": "test", "user": {"token": TOKEN}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]})


def kubectl(*words, data=None):
    return subprocess.check_output([TOOLS / "kubectl", *words], text=True,
                                   input=data and json.dumps(data))


class ControlPlane:
    def __init__(self, folder):
        self.folder, self.processes = folder, {}
        make_certificate(folder, "api", HOST_ADDRESS)
        (folder / "tokens").write_text(f"{TOKEN},admin,1,system:masters\n")
        (folder / "kubeconfig").write_text(kubeconfig("127.0.0.1"))
        os.environ.update(KUBECONFIG=str(folder / "kubeconfig"), KUBECACHEDIR=str(folder / "cache"))

    def _start(self, program, *flags):
        with (self.folder / f"{program}.log").open("a") as log:
            self.processes[program] = subprocess.Popen([TOOLS / program, *flags], cwd=self.folder,
                                                       stdout=log, stderr=log)

    def stop(self, program):
        process = self.processes.pop(program)
        process.kill()
        process.wait()

    def start_api_server(self):
        # The first address of the Service range is the host's, so pods need no kube-proxy.
        self._start("kube-apiserver", "--etcd-servers=http://127.0.0.1:2379", "--secure-port=443",
                    "--bind-address=127.0.0.1", f"--advertise-address={HOST_ADDRESS}",
                    "--service-cluster-ip-range=10.0.2.0/24", "--tls-cert-file=api.crt",
                    "--tls-private-key-file=api.key", "--token-auth-file=tokens",
                    "--authorization-mode=RBAC", "--service-account-issuer=https://test",
                    "--service-account-key-file=api.crt",
                    "--kubelet-preferred-address-types=InternalIP",
                    "--service-account-signing-key-file=api.key")
        wait_for(self._is_ready, "the API server", PATIENCE)

    def _is_ready(self):
        assert all(each.poll() is None for each in self.processes.values()), f"see {self.folder}"
        time.sleep(1)
        return not subprocess.call([TOOLS / "kubectl", "get", "--raw=/readyz"],
                                   stderr=subprocess.DEVNULL)

    def start(self):
        self._start("etcd", "--data-dir=etcd")
        self.start_api_server()
        common = "--kubeconfig=kubeconfig", "--leader-elect=false", "--secure-port=0"
        self._start("kube-scheduler", *common)
        self._start("kube-controller-manager", *common, "--root-ca-file=api.crt",
                    "--node-monitor-grace-period=1h")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for program in list(self.processes):
            self.stop(program)


def busybox_image(folder):
    """An archive with busybox as app:1, which is also the pause image."""
    (folder / "root/bin").mkdir(parents=True)
    (folder / "root/bin/busybox").write_bytes((FILES / "busybox").read_bytes())
    (folder / "root/bin/busybox").chmod(0o755)
    (folder / "root/Dockerfile").write_text(
        'FROM scratch\nCOPY bin /bin\nENV PATH=/bin\nCMD ["busybox", "sleep", "inf"]\n')
    buildah = ["buildah", "--storage-driver=vfs", f"--root={folder}/storage",
               f"--runroot={folder}/run"]
    subprocess.run([*buildah, "build", "--quiet", "-t", "app", folder / "root"], check=True)
    subprocess.run([*buildah, "push", "--quiet", "app",
                    f"docker-archive:{folder}/app.tar:localhost/app:1"], check=True)
    return folder / "app.tar"


def join(node, cgroup_driver, folder):
    node.write("/etc/containerd/config.toml", f"""
        version = 2
        [plugins."io.containerd.grpc.v1.cri"]
        sandbox_image = "localhost/app:1"
        cni.bin_dir = "/usr/lib/cni"
        [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
        runtime_type = "io.containerd.runc.v2"
        options.SystemdCgroup = {json.dumps(cgroup_driver == "systemd")}
    """)
    node.write("/etc/cni/net.d/pods.conf", json.dumps({
        "cniVersion": "0.4.0", "name": "pods", "type": "ptp", "ipMasq": True,
        "ipam": {"type": "host-local", "subnet": "10.88.0.0/24",
                 "routes": [{"dst": "0.0.0.0/0"}]}}))
    node.write("/etc/kubernetes/kubeconfig", kubeconfig(HOST_ADDRESS))
    node.write("/etc/kubernetes/kubelet.json", json.dumps({
        "apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration",
        "cgroupDriver": cgroup_driver, "makeIPTablesUtilChains": False, "resolvConf": "",
        "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
        "authorization": {"mode": "AlwaysAllow"},
        "staticPodPath": "/etc/kubernetes/static", "runtimeRequestTimeout": "10m"}))
    node.run("mkdir /etc/kubernetes/static; systemctl start containerd")
    for archive in busybox_image(folder), BUILD / "cluster/image-amd64.tar":
        node.run("ctr -n k8s.io images import -", archive.read_bytes())
    node.run(f"""ctr -n k8s.io images tag localhost/app:1 localhost/app:2;
        systemd-run --unit=kubelet kubelet --hostname-override=node-1 --node-ip={NODE_ADDRESS}
            --kubeconfig=/etc/kubernetes/kubeconfig --config=/etc/kubernetes/kubelet.json""")

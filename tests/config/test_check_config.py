"""check-config, the example, and the stated limits."""

import re
import resource
import subprocess

import pytest

from harness import BUILD, ROOT, SANITIZED

EXAMPLE = (ROOT / "config" / "example.yaml").read_text()
SYSFS = ROOT / "tests" / "fuzz" / "sysfs"
MB = 1 << 20


@pytest.fixture
def check(tmp_path):
    def run(content, *flags, build=SANITIZED, **options):
        (tmp_path / "c.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        result = subprocess.run([build / "pmu_exporter", "check-config", "c.yaml", *flags],
                                cwd=tmp_path, capture_output=True, text=True, **options)
        return result.returncode, result.stderr
    return run


def test_the_example_is_valid_with_its_examples_too(check, tmp_path):
    assert check(EXAMPLE) == (0, "")
    (tmp_path / "my-cpu.yaml").write_text("model: mine\ninherits: [generic]\n")
    uncommented, count = re.subn(r"(?m)^  # (\w+: )", r"  \1", EXAMPLE)
    assert count > 10
    status, log = check(uncommented)
    assert status == 0, log


def test_the_manual_has_every_key_and_valid_samples(check):
    manual = (ROOT / "docs" / "configuration.md").read_text()
    for sample in re.findall(r"(?s)```yaml\n(.*?)```", manual):
        assert check(sample)[0] == 0
    for key in set(re.findall(r'node_get\(\w+, "(\w+)"\)', (ROOT / "config/config.c").read_text())):
        assert re.search(rf"[`.]{key}[`.]", manual) and f"{key}:" in EXAMPLE, key


@pytest.mark.parametrize("text, place, cause", [
    ("cgroups:\n  inclde: /a", "2:3", 'unknown key "inclde"; did you mean "include"?'),
    ("interval: 1s\ninterval: 2s", "2:1", "duplicate key"),
    ("interval: 15", "1:11", "write a number and its unit"),
    ("window: 2h", "1:9", "choose from 0.01s to 3600s"),
    ("paused: flase", "1:9", "write true or false"),
    ("cgroups: {limit: 1.5}", "1:18", "whole number"),
    ("cgroups: {budget: 0.5%}", "1:19", "from 0.0001 to 1"),
    ("cgroups: {method: ebpf}", "1:19", "choose auto, bpf, perf or none"),
    ("cgroups:\n  include:\n  - /a\n  - b/*", "4:5", "does not start with /"),
    ("cgroups: {include: /sys/fs/cgroup/a}", "1:20", "includes the mount point"),
    ("cgroups:\n  include:\n  - *.service", "3:", "quote text"),
    ("cpu: {include: 3-1}", "1:16", "not a list of CPUs"),
    ("cpu: {include: 1, exclude: 0-3}", "1:28", "no CPU is left"),
    ("cpu: {model: pentium}", "1:14", "generic"),
    ("kubernetes: {pod_labels: 'a, b'}", "1:26", "not the key of a pod label"),
    ("sets: {cach: false}", "1:8", '"cache"'),
    ("metrics: {x: cycels / 2}", "1:14", '"cycles"'),
    ("metrics: {x: (cycles}", "1:14", ")"),
    ("events:\n  x: cpu/event=0xZZ/", "2:6", "0xZZ"),
    ("events:\n  x: cpu/event=1", "2:6", "/"),
    ("cpu:\n\tslice: 1s", "2:1", "indent with spaces"),
    ("paused: true\n---\npaused: false", "3:1", "second document"),
])
def test_a_fault_is_named_with_its_place(check, text, place, cause):
    status, log = check(text)
    assert status == 1 and log.startswith(f"error: c.yaml:{place}") and cause in log, log


def test_events_are_checked_against_the_pmu(check, tmp_path):
    assert check("events: {x: 'cpu/event=0x1c2,edge/'}", f"--path.sysfs={SYSFS}") == (0, "")
    status, log = check("events: {x: 'cpu/event=1,umsk=2/'}", f"--path.sysfs={SYSFS}")
    assert status == 0 and log.startswith("warn: c.yaml:1:13") and "umsk" in log
    status, log = check("events: {x: cpu/event=1/}", f"--path.sysfs={tmp_path}")
    assert status == 0 and "only its form was checked" in log


def test_other_files_are_checked(check, tmp_path):
    assert "cpu.table: cannot read gone.yaml" in check("cpu: {table: gone.yaml}")[1]
    (tmp_path / "t.yaml").write_text("model: m\ninherits: [generic]\nevents:\n  x: event=zz\n")
    assert check("cpu: {table: t.yaml}")[1].startswith("error: t.yaml:4:6")
    (tmp_path / "web.yaml").write_text("basic_auth_users: {a: b}")
    status, log = check("", "--web.config.file=web.yaml")
    assert status == 1 and log.startswith("error: web.yaml:1:23")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_files_from_windows_are_read_to_the_end(check, encoding, newline):
    good = f"# żółć{newline}sets:{newline}  cache: false{newline}"
    assert check(good.encode(encoding)) == (0, "")
    assert check(good.replace("cache", "cach").encode(encoding))[1].startswith("error: c.yaml:3:3")


def alias_bomb(leaf):
    return f"a0: &a0 {leaf}\n" + "".join(
        f"a{level + 1}: &a{level + 1} [{', '.join([f'*a{level}'] * 9)}]\n" for level in range(12))


def items(count, pattern):
    return ", ".join(pattern.format(number) for number in range(count))


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (64 * MB, 64 * MB))
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))


LIMITS = {
    "bytes": (lambda n: "#" * n, MB, "over the limit"),
    "globs": (lambda n: f"cgroups: {{include: [{items(n, '/{}')}]}}", 1024, "1024 cgroup globs"),
    "labels": (lambda n: f"kubernetes: {{pod_labels: [{items(n, 'l{}')}]}}", 64, "64 pod labels"),
    "anchors": (lambda n: f"cpu: {{include: [{items(n, '&a{} 1')}]}}", 1000, "1000 anchors"),
    "values": (lambda n: f"cpu: {{include: [{items(n - 5, '0-3')}]}}", 100000, "100000 values"),
    "metrics": (lambda n: f"metrics: {{{items(n, 'm{}: cycles')}}}", 128, "128 definitions"),
    "nesting": (lambda n: f"metrics: {{m: {'(' * (n - 1)}cycles{')' * (n - 1)}}}", 32, "32"),
    "formula": (lambda n: f"metrics: {{m: 'cycles{' ' * (n - 6)}'}}", 4096, "4096"),
    "code": (lambda n: f"events: {{e: software/config={'0' * (n - 17)}/}}", 512, "512"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_is_where_the_manual_says(check, name):
    make, limit, complaint = LIMITS[name]
    assert check(make(limit), build=BUILD, preexec_fn=capped) == (0, "")
    status, log = check(make(limit + 1), build=BUILD, preexec_fn=capped)
    assert status == 1 and complaint in log, log


@pytest.mark.parametrize("text, complaint", [
    (alias_bomb("x"), "aliases written out"),
    (alias_bomb("[]"), "aliases written out"),
    (alias_bomb("x" * 900000), "aliases written out"),
    ("a: &a [*a]", "no anchor"),
    ("[" * MB, "nested more than 16"),
    ("{a: " * (MB // 4), "nested more than 16"),
    ("- " * (MB // 2), "nested more than 16"),
    ("".join(f"k{number}: 1\n" for number in range(49000)), "unknown key"),
    ("".join(f"%TAG !t{number}! x\n" for number in range(60000)) + "--- {}", "percent signs"),
], ids=lambda text: text[:12])
def test_bombs_are_refused_within_64_mb_and_5_cpu_seconds(check, text, complaint):
    status, log = check(text, build=BUILD, preexec_fn=capped)
    assert status == 1 and complaint in log, log

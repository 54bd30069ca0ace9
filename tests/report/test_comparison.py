import re

import pytest

from report.reporting import (REDPANDA_AFTER, REDPANDA_BEFORE, output, report, run,
                              write_perf_stat, zen4_counts, zen4_run)

FRONTEND = "topdown/frontend_bound"


@pytest.fixture
def before(tmp_path):
    return zen4_run(tmp_path / "before", REDPANDA_BEFORE)


@pytest.fixture
def after(tmp_path):
    return zen4_run(tmp_path / "after", REDPANDA_AFTER, seed=2)


def changes(*files):
    return {change["metric"]: change for change in report("--cpu=zen4", *files)["changes"]}


def test_redpanda_improves_with_pgo_and_regresses_without(before, after):
    found = changes(before, after)
    for name, judgement in {"frontend_bound": "better", "retiring": "better",
                            "backend_bound": "worse", "bad_speculation": "same"}.items():
        change = found[f"topdown/{name}"]
        assert change["judgement"] == judgement
        assert change["before"] == pytest.approx(REDPANDA_BEFORE[name], abs=.002)
        assert change["after"] == pytest.approx(REDPANDA_AFTER[name], abs=.002)
    assert found["instructions"]["judgement"] == "better"
    text = " ".join(output("--cpu=zen4", before, after).split())
    assert "Improved. Retiring rose" in text and "Frontend bound fell from 51." in text
    assert report("--cpu=zen4", after, before)["summary"].startswith("Regressed.")


def test_the_margin_is_that_of_welchs_test(tmp_path):
    """Ten values of 0.4 +- 0.05 have a standard error of 0.05 / 3, and t(18) is 2.878."""
    path = write_perf_stat(tmp_path / "stat", [
        zen4_counts({"frontend_bound": .4 + move, "retiring": .4 - move, "backend_bound": .1,
                     "bad_speculation": .1}) for move in [.05, -.05] * 5])
    assert changes(path, path)[FRONTEND]["margin"] == pytest.approx(
        2.878 * 2 ** .5 * .05 / 3, rel=.01)


def test_noise_is_not_called_a_change(tmp_path):
    judged = [changes(*(zen4_run(tmp_path / str(side), REDPANDA_BEFORE, noise=.08,
                                 seed=2 * pair + side) for side in (0, 1)))[FRONTEND]["judgement"]
              for pair in range(12)]
    assert "noise" in judged and set(judged) <= {"noise", "same"}


def test_without_intervals_a_change_is_marked_as_unsure(tmp_path):
    files = [write_perf_stat(tmp_path / name, zen4_counts(shares))
             for name, shares in (("a", REDPANDA_BEFORE), ("b", REDPANDA_AFTER))]
    assert changes(*files)[FRONTEND]["margin"] is None
    text = " ".join(output("--cpu=zen4", *files).split())
    assert "better?" in text and "too few intervals" in text


def test_a_job_that_got_cheaper_has_not_regressed_whatever_its_ipc(tmp_path):
    for name, cycles, instructions in (("scalar", 9e9, 27e9), ("vector", 3e9, 4e9)):
        (tmp_path / name).write_text(
            f" Performance counter stats for './{name}':\n\n"
            f"  {cycles:,.0f}  cycles\n  {instructions:,.0f}  instructions\n\n"
            f"  {cycles / 3e9:.9f} seconds time elapsed\n")
    summary = report(tmp_path / "scalar", tmp_path / "vector")["summary"]
    assert summary.startswith("IPC fell") and "Cycles went from 9.00G to 3.00G" in summary


def test_a_busier_sibling_thread_changes_no_share(tmp_path, before):
    halved = {name: share / 2 for name, share in REDPANDA_BEFORE.items()}
    found = changes(before, zen4_run(tmp_path / "shared", halved | {"smt_contention": .5}, .001))
    assert {found[f"topdown/{name}"]["judgement"] for name in halved} == {"same"}
    assert found["topdown/smt_contention"]["judgement"] == "higher"


def test_two_phases_of_one_file_compare(tmp_path):
    path = write_perf_stat(tmp_path / "stat", [zen4_counts(REDPANDA_BEFORE)] * 10
                           + [zen4_counts(REDPANDA_AFTER)] * 20)
    change = changes("--from=0", "--to=10", "--from=10", "--to=1m", path, path)[FRONTEND]
    assert (change["before"], change["after"]) == pytest.approx((.510, .379))


def test_unlike_cpus_get_a_warning(tmp_path, before):
    other = write_perf_stat(tmp_path / "other", {"cycles": 3e9, "instructions": 3e9})
    other.write_text("# model: neoverse-v2\n" + other.read_text())
    before.write_text("# model: zen4\n" + before.read_text())
    [warning] = report(before, other)["warnings"]
    assert "unlike" in warning and "Zen 4" in warning and "V2" in warning
    assert report(before, before)["warnings"] == []


# From after to before, the frontend rises by 13.1 points to 51%, and IPC falls by 15.6% to 1.85.
@pytest.mark.parametrize("condition, fails", [
    ("frontend_bound > +5", True), ("frontend_bound>+14", False),
    ("topdown/frontend_bound < -5", False), ("frontend_bound > +30%", True),
    ("ipc < -10%", True), ("IPC < -20%", False), ("ipc < -0.3", True), ("ipc < +10%", True),
    ("frontend_bound > 50", True), ("frontend_bound > 52%", False), ("ipc < 1.8", False),
    ("instructions_total > +1%", False),
])
def test_a_gate_sets_the_exit_status(before, after, condition, fails):
    done = run("--cpu=zen4", "--fail-if", condition, after, before)
    assert done.returncode == (3 if fails else 0), done.stderr
    assert ("FAILED" in done.stdout) == fails and (condition in done.stderr) == fails


def test_a_gate_does_not_fail_on_noise(tmp_path):
    files = [write_perf_stat(tmp_path / str(mean), [
        zen4_counts({"frontend_bound": mean + move, "retiring": .8 - mean - move,
                     "backend_bound": .1, "bad_speculation": .1}) for move in [.2, -.2] * 5])
             for mean in (.4, .46)]
    assert "within its noise" in output("--cpu=zen4", "--fail-if=frontend_bound>+5", *files)


@pytest.mark.parametrize("condition, status, message", [
    ("frontend_bound", 2, "in quotes"), ("frontend_bound >= 5", 2, "cannot read"),
    ("ipc < nan", 2, "cannot read"),
    ("frontend_bond > +5", 1, "nearest that was is frontend_bound"),
    ("cache_misses/l2 > +1", 1, "was measured"), ("ipc > 5%", 1, "give the limit a sign"),
])
def test_a_gate_that_cannot_be_checked_never_passes(before, after, condition, status, message):
    done = run("--cpu=zen4", "--fail-if", condition, before, after)
    assert (done.returncode, message in done.stderr) == (status, True), done.stderr


def test_a_change_that_rounds_to_zero_has_no_sign(tmp_path):
    nearly = REDPANDA_BEFORE | {"frontend_bound": .5101, "retiring": .3089}
    text = output("--cpu=zen4", zen4_run(tmp_path / "before", REDPANDA_BEFORE),
                  zen4_run(tmp_path / "after", nearly))
    assert " 0.0 points" in text and not re.search(r"\s[+-]0", text)

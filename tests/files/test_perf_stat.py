"""The forms of perf stat's output. They follow perf 6.1's own, and the source of later ones."""

import re
import shutil
import subprocess

import pytest
from pytest import approx

from harness.files import dump, refusal

CYCLES, INSTRUCTIONS, IPC = ("pmu_node_cycles_total", "pmu_node_instructions_total",
                             "pmu_node_instructions_per_cycle")
BUSY = "pmu_node_busy_seconds_total"
TABLE = """
 Performance counter stats for 'gzip big':

          1,234.50 msec task-clock                #    0.494 CPUs utilized
     4,000,000,123      cycles                    #    3.240 GHz                      (66.67%)
     6,000,000,456      instructions              #    1.50  insn per cycle
                                                  #    0.12  stalled cycles per insn  (66.67%)
   <not supported>      branch-misses

       2.500000000 seconds time elapsed

       1.200000000 seconds user
       0.034000000 seconds sys
"""
CSV = """1234.50,msec,task-clock,1234500000,100.00,0.494,CPUs utilized
4000000123,,cycles,823000000,66.67,3.240,GHz
6000000456,,instructions,823000000,66.67,1.50,insn per cycle
,,,,0.12,stalled cycles per insn
<not supported>,,branch-misses,0,100.00,,
"""
JSON = "".join(
    f'{{"counter-value" : "{count}", "unit" : "{unit}", "event" : "{event}", "event-runtime" : 8, '
    f'"pcnt-running" : 66.67, "metric-value" : 0.494000, "metric-unit" : "{comment}"}}\n'
    for count, unit, event, comment in [
        ("1234.500000", "msec", "task-clock", "CPUs utilized"),
        ("4000000123.000000", "", "cycles", "GHz"), ("6000000456.000000", "", "instructions", ""),
        ("<not supported>", "", "branch-misses", "")])
CHATTER = "42 cycles\n7 instructions\nstep,1,2\n{\"event\": \"done\"}\n50% \r100% \r\xff\n"


def in_locale(text, thousands, point):
    return re.sub(r"(?<=\d)[,.](?=\d)", lambda mark: thousands if mark[0] == "," else point, text)


def csv(*rows, prefix=""):
    """Rows of count and event, and perhaps the running percentage."""
    return "".join(f"{prefix}{count},,{event},1000,{(*rest, 100)[0]:.2f},,\n"
                   for count, event, *rest in rows)


FORMS = {
    "table": TABLE,
    "German": in_locale(TABLE, ".", ","),
    "French": in_locale(TABLE, "\u202f", ","),
    "French, pasted": in_locale(TABLE, " ", ","),
    "French in Latin-1": in_locale(TABLE, "\xa0", ",").encode("latin-1"),
    "Swiss": in_locale(TABLE, "\u2019", "."),
    "Indian": TABLE.replace(",000,000,", ",00,00,00,"),
    "Taiwanese": TABLE.replace(",000,000,", "0,0000,0").replace("1,234", "1234"),
    "--no-big-num": in_locale(TABLE, "", "."),
    "spaces collapsed": re.sub(" +", " ", TABLE),
    "-r": TABLE.replace("(66.67%)", "( +-  0.20% )  (66.67%)").replace(
        "2.500000000", "2.5000 +- 0.0031"),
    "perf 4": TABLE.replace("1,234.50 msec task-clock", "1234.500000      task-clock (msec)"),
    "task-clock in ns": TABLE.replace("1,234.50 msec", "1,234,500,000     "),
    "table amid output": CHATTER + TABLE + CHATTER,
    "upper case": TABLE.replace(" cycles  ", " CPU-CYCLES ").replace("instr", "INSTR"),
    "-x,": CSV,
    "-x, with decimal commas": CSV.replace("0.494", "0").replace(".", ","),
    "-x; with decimal commas": CSV.replace(",", ";").replace(".", ","),
    "-x, of perf 4": CSV.replace("1234.50,msec", "1234.500000,"),
    "-x tab": CSV.replace(",", "\t"),
    "-x space": CSV.replace(",", " "),
    "-x ::": CSV.replace(",", "::"),
    "-x, -r": re.sub(r"(clock|cycles|tions|misses),(?=\d)", r"\1,0.31%,", CSV),
    "-x, --summary": re.sub(r"(?m)^(?=.)", "summary,", CSV),
    "-x, quoted": re.sub(r"([^,\n]+)", r'"\1"', CSV),
    "-x, amid output": CHATTER + CSV + CHATTER,
    "BOM, comment and CRLF": "\ufeff# started on Mon Jan  1 12:00:00 2024\r\n\r\n"
                             + CSV.replace("\n", "\r\n"),
    "no last line feed": CSV.rstrip(),
    "-j": JSON,
    "-j with decimal commas": JSON.replace(".", ","),
    "-j amid output": CHATTER + JSON + CHATTER,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_counts(form):
    file = dump(FORMS[form])
    assert (file.value(CYCLES), file.value(INSTRUCTIONS)) == (4000000123, 6000000456)
    assert file.value(BUSY) == approx(1.2345)
    assert file.reason("branch_misses") == "not_supported"
    assert (file.notes, file.unknown) == ([], [])


def test_a_table_names_its_command_and_length():
    file = dump(TABLE)
    assert (file.command, file.lengths) == ("gzip big", [2.5])


@pytest.mark.skipif(not shutil.which("perf"), reason="perf is not installed")
@pytest.mark.parametrize("flags", [
    "", "-x,", "-j", "-I100 --summary", "-I100 -x; --summary", "-I100 -j --summary", "-a -A",
    "-a -A -j", "-a --per-socket -x,", "-a --per-core", "-a --per-die -j", "-a --per-node"])
def test_the_installed_perf(flags):
    """With -vv, perf also logs each CPU's running total in a plain form that the reader ignores."""
    result = subprocess.run(["perf", "stat", "-vv", *flags.split(), "-e", "page-faults,cycles",
                             "sh", "-c", "ls; sleep .15; ls"], capture_output=True, text=True)
    if result.returncode or "page-faults:u" in result.stderr:
        pytest.skip(f"perf may not count here: {result.stderr[:200]}")
    logged = dict(re.findall(r"(?m)^page-faults: (\d+): (\d+) \d+ \d+$", result.stderr))
    want = sum(map(int, logged.values() or re.findall(r"(?m)^page-faults: (\d+) \d+ \d+$",
                                                      result.stderr)[-1:]))
    assert dump(result.stderr).value("pmu_node_page_faults_total") == want > 0


def intervals(*times, cpus=(0, 1)):
    return "".join(csv((100 * (cpu + 1), event), prefix=f"{time:16.9f},CPU{cpu},")
                   for time in times for event in ("cycles", "instructions") for cpu in cpus)


def test_intervals_and_cpus_add_up():
    file = dump(intervals(1, 2, 2.25).replace("cycles", "CYCLES", 1))
    assert file.lengths == [1, 1, .25]
    assert file.by("pmu_cpu_cycles_total", "cpu") == {"0": 300, "1": 600}
    assert file.value(CYCLES) == 900


@pytest.mark.parametrize("times, lengths", [((70, 72, 74), [2, 2, 2]), ((5, 5.5), [5, .5])])
def test_an_excerpt_does_not_start_at_zero(times, lengths):
    assert dump(intervals(*times)).lengths == lengths


@pytest.mark.parametrize("lost", [8, 30, 60])
def test_an_interval_that_is_cut_short_is_left_out(lost):
    file = dump(intervals(1, 2, 3)[:-lost - 10])
    assert (file.lengths, file.value(CYCLES), file.cut_short) == ([1, 1], 600, True)


def test_an_interval_that_a_program_wrote_into_is_left_out():
    file = dump(intervals(1) + "done" + intervals(2, 3))
    assert (file.lengths, file.value(CYCLES)) == ([1, 1], 600) and file.noted("lack lines")


def test_a_clock_in_an_unknown_unit_is_not_read():
    file = dump(CSV.replace("msec", "ticks"))
    assert (file.value(BUSY), file.unknown) == (None, ["task-clock"])


def test_an_interval_without_its_start_is_left_out():
    file = dump(intervals(1, 2, 3).partition("\n")[2])
    assert (file.lengths, file.value(IPC)) == ([1, 1], 1)


def test_an_interval_without_the_divisor_does_not_inflate_the_ratio():
    file = dump(csv((100, "cycles"), (200, "instructions"), prefix="1.0,")
                + csv(("<not counted>", "cycles", 0), (200, "instructions"), prefix="2.0,"))
    assert file.value(IPC) == 2 and file.noted("no turn")


def test_an_event_may_first_count_in_a_later_interval():
    file = dump(csv(("<not counted>", "cycles"), prefix="1.0,") + csv((7, "cycles"), prefix="2.0,"))
    assert file.value(CYCLES) == 7


def test_appended_runs_add_up():
    file = dump(TABLE + TABLE)
    assert (file.value(CYCLES), file.lengths) == (8000000246, [2.5, 2.5]) and file.noted("2 runs")


def test_a_sum_that_lacks_a_part_is_absent_but_an_idle_part_is_none():
    file = dump(csv((5, "cycles"), (5, "instructions"), prefix="Web Content-12,")
                + csv(("<not counted>", "cycles"), ("<not counted>", "instructions", 0),
                      prefix="worker-13,"))
    assert (file.value(CYCLES), file.value(INSTRUCTIONS)) == (5, None)


@pytest.mark.parametrize("line", [
    "{count},,cycles,{cgroup},1000,100.00,,\n", "{count:>18}      cycles   {cgroup} # 1 GHz\n",
    '{{"counter-value" : "{count}", "unit" : "", "event" : "cycles", "cgroup" : "{cgroup}"}}\n'])
def test_cgroups(line):
    counts = {"/": 90, "a.slice": 50, "a.slice/x\\x2dy, <b>": 20, "123": 7}
    file = dump("".join(line.format(count=n, cgroup=name) for name, n in counts.items()))
    assert file.value(CYCLES) == counts.pop("/")
    assert file.by("pmu_cgroup_cycles_total", "cgroup") == {f"/{n}": c for n, c in counts.items()}
    assert file.noted("overlap")


def test_one_mode_throughout_is_served_and_said():
    file = dump("10.00,msec,task-clock:u,1,100.00,0.5,CPUs utilized\n" + csv(
        (100, "cycles:u"), (150, "instructions:upp"), (3, "page-faults:u"), (0, "cs:u")))
    assert (file.value(IPC), file.value("pmu_node_page_faults_total")) == (1.5, 3)
    assert file.value("pmu_node_context_switches_total") is None
    assert file.value("pmu_node_frequency_hertz") is None
    assert file.noted("user mode only")


def test_modes_are_never_mixed():
    file = dump(csv((100, "cycles"), (150, "instructions:u"), (9, "branch-misses:ukH")))
    assert (file.value(IPC), file.value(INSTRUCTIONS)) == (None, None)
    assert file.value("pmu_node_branch_misses_total") == 9
    assert file.noted("instructions:u is left out")


@pytest.mark.parametrize("other, share", [("cycles", .25), ("cycles:u", None)])
def test_kernel_counts_feed_the_kernel_metrics(other, share):
    file = dump(csv((100, other), (25, "cycles:k")))
    assert file.value("pmu_node_kernel_cycles_ratio") == share


@pytest.mark.parametrize("text", [
    TABLE.replace("gzip big", "system wide"), CSV.replace("0.494", "7.998"),
    "CPU0,10.00,msec,cpu-clock,1,100.00,,\n" + csv((5, "cycles"), prefix="CPU0,")])
def test_a_clock_that_counts_idle_time_is_not_busy_time(text):
    file = dump(text)
    assert file.value(CYCLES) and file.value(BUSY) is None


@pytest.mark.parametrize("model, name", [
    ("icelakex", "mem_load_retired.l1_miss"), ("icelakex", "cpu/MEM_LOAD_RETIRED.L1_MISS/"),
    ("icelakex", "cpu/umask=0x8,event=209,cmask=0,period=200003/"), ("icelakex", "r08d1"),
    ("icelakex", "MEM_LOAD_RETIRED.L1_MISS [cpu]"), ("icelakex", "cpu/r8d1/uk")])
def test_spellings_of_an_event(model, name):
    file = dump(csv((7, name)), model)
    assert file.value("pmu_node_cache_misses_total", cache="l1d_load") == 7


@pytest.mark.parametrize("model, name, known", [
    ("neoverse-v2", "armv8_pmuv3_0/cpu_cycles/", True), ("neoverse-v2", "r11", True),
    ("zen4", "r76", True), ("zen4", "cpu/ls_not_halted_cyc,cmask=1/", False),
    ("icelakex", "cpu_atom/cycles/", False), ("alderlake", "cycles", False)])
def test_only_what_is_surely_cycles_counts_as_cycles(model, name, known):
    file = dump(csv((7, name)), model)
    assert (file.value(CYCLES), file.unknown) == ((7, []) if known else (None, [name]))


def test_core_types_stay_apart_and_tell_the_model():
    file = dump(csv((10, "cpu_core/cycles/u"), (20, "cpu_atom/cycles:u/"),
                    (30, "cpu_core/instructions/u"), (10, "cpu_atom/instructions:u/")))
    assert file.model == "alderlake"
    assert file.by(IPC, "core_type") == {"performance": 3, "efficient": .5}


def test_events_that_fit_two_widths_choose_neither():
    file = dump(csv((100, "cycles"), (50, "instructions"), (60, "ex_ret_ops"),
                    (9, "de_no_dispatch_per_slot.no_ops_from_frontend"),
                    (9, "de_no_dispatch_per_slot.backend_stalls"), (9, "resyncs_or_nc_redirects")))
    assert (file.model, file.value(IPC), file.select("pmu_node_topdown_ratio")) == (
        "generic", .5, [])
    assert file.noted("--cpu MODEL gives more. Its events fit zen4, zen5")


@pytest.mark.parametrize("percents", [(50, 50, 49, 49), (50, 50, 50, 50), (50, 51, 52, 53)])
@pytest.mark.parametrize("order", [1, -1])
def test_a_ratio_takes_its_divisor_from_its_own_group(percents, order):
    rows = ([(1000, "instructions"), (5, "branch-misses")][::order]
            + [(4000, "instructions"), (8, "L1-dcache-load-misses")][::order])
    file = dump(csv(*[(*row, percent) for row, percent in zip(rows, percents)]))
    assert file.value("pmu_node_branch_mpki") == approx(5)
    assert file.value("pmu_node_cache_mpki", cache="l1d") == approx(2)


@pytest.mark.parametrize("text, want", [
    ("S0 1 1,024.50 MiB uncore_imc/cas_count_read/\nS1 1 2.00 MiB uncore_imc/cas_count_read/\n",
     {"0": 1024.5 * 2**20, "1": 2 * 2**20}),
    (csv((1, "uncore_imc_0/cas_count_read/"), (2, "uncore_imc_1/cas_count_read/")), {"all": 192}),
    (csv((1, "unc_m_cas_count.rd [uncore_imc_0]"), (2, "unc_m_cas_count.rd [uncore_imc_1]")),
     {"all": 192}),
    (csv((3, "UNC_M_CAS_COUNT.RD"), (3, "UNC_M_CAS_COUNT.RD"), (3, "imc/event=4,umask=15/")),
     {"all": 192}),
    (csv((3, "UNC_M_CAS_COUNT.RD"), (4, "UNC_M_CAS_COUNT.RD"), prefix="CPU0,"), {}),
    (csv((3, "uncore_cha/event=4,umask=15/")), {})])
def test_memory_controllers(text, want):
    assert dump(text, "icelakex").by("pmu_dram_bytes_total", "socket", direction="read") == want


def test_bandwidth_needs_a_length():
    counts, rate = csv((10**9, "UNC_M_CAS_COUNT.WR")), "pmu_dram_bandwidth_bytes_per_second"
    assert dump(counts, "icelakex").select(rate) == []
    timed = dump(counts + "2000000000,ns,duration_time,2000000000,100.00,,\n", "icelakex")
    assert timed.value(rate, direction="write") == approx(32e9)


@pytest.mark.parametrize("text, words", [
    ("", "has no counts"), ("hello\n", "has no counts"), (b"\x1f\x8b\x08", "zcat"),
    ("12 apples\n", "no counts of a known event"),
    (CSV.encode("utf-16"), "iconv"), (b"PERFILE2h", "perf.data"),
    (CSV.replace("4000000123", "4.00E+09"), ':2: the numbers in "4.00E+09,,cycles'),
    (CSV.replace("1234500000", "n/a"), ':1: the numbers in "1234.50,msec'),
    (intervals(1) + intervals(2).replace("cycles", "cs", 1) + intervals(3), "(cs)"),
    (CSV.replace("4000000123", "-5"), ':2: the numbers in "-5,'),
    (("12 apples" + " " * 10**5 + "\n") * 700, "no count from perf stat in 64 MiB"),
    ("x" * (2**20 + 1), "line over the limit"),
    (csv(*[(1, f"e{n}") for n in range(4097)]), ":4097: over the limit of 4096 events")],
    ids=lambda value: repr(value[:16]))
def test_refusals(text, words):
    assert words in refusal(text)


def test_an_unknown_model_is_refused():
    assert "zen5" in refusal(CSV, "zen55")

"""Real readings that others published, written as perf stat prints them and run through `report`,
must give the values that were published with them."""

import json

import pytest

from harness import READINGS
from harness.files import reported

SOURCE = READINGS / "published.jsonl"
CASES = ({case["id"]: case for case in map(json.loads, SOURCE.read_text().splitlines())}
         if SOURCE.exists() else {})
pytestmark = pytest.mark.skipif(not CASES, reason=f"{SOURCE} is missing; set READINGS_DIR")

MODELS = {"skl": "skylakex", "clx": "cascadelakex", "tgl": "icelakex", "icl": "icelakex",
          "icx": "icelakex", "spr": "sapphirerapids", "gnr": "graniterapids", "adl": "alderlake",
          "zen3": "zen3", "zen4": "zen4", "zen5": "zen5", "n1": "neoverse-n1",
          "n2": "neoverse-n2", "v2": "neoverse-v2", "xeon": "icelakex"}

CANNOT_APPLY = {
    "skl-page-walks": "its one value, the page walkers' utilisation, is no metric here",
    "kbl-dram-arb": "a client's uncore, for which there is no table",
}
# What perf printed disagrees with its own counts. These are from the source's notes.
RECOMPUTED = {
    "clx-dram": {"DRAM_BW_Use": .809},
    "xeon-dram-json": {"memory_bandwidth_read": 71.355, "memory_bandwidth_write": 64.122},
    "icx-l1-mux-mean": {"bad speculation": 6.63, "backend bound": 88.27},
    "zen3-dram-df-mux": {"nps1_die_to_dram": 10891.54},
    "zen4-dram-umc-mixed": {"umc_mem_write_bandwidth": 47468.26,
                            "umc_mem_read_bandwidth": 33878.66},
    "zen4-dram-umc-read": {"umc_mem_write_bandwidth": 248.32, "umc_mem_read_bandwidth": 346586.58},
    "zen5-l1-pointer-chase": {"backend_bound": 99.66},
    # The remainder of the other three. perf took it from other groups, so its four add up to 99.5.
    "adl-atom-l1": {"tma_bad_speculation": 100 - 38.8 - 24.4 - 9.7},
}
# Published values without a counterpart, and why.
NO_COUNTERPART = {
    "L2HPKI_All": "hits are not served", "branch_pki": "served as a share, not per 1,000",
    "tma_backend_bound_aux": "a second name for tma_backend_bound",
    "memory_bandwidth_total": "served as read and write",
    "umc_mem_bandwidth": "served as read and write",
    "branch-mpki": "APerf counts speculative mispredicts, and the metric here retired ones",
    "l3d_cache_mpki": "the cluster's L3 is no metric here; `llc` is checked",
    "of all cache refs": "perf's generic cache events mean another cache on each CPU",
    "of all dTLB cache accesses": "on AMD, perf divides by first-level misses",
    "of all iTLB cache accesses": "on AMD, perf divides by second-level hits",
}
# The published top level adds up to this percentage, and is served scaled to 100.
FITTED = {"n2-l1-v7": 100.6, "n2-l1-yitian": 100.7, "zen4-l1-l2-smt": 100.2,
          # Bad speculation was not counted. As the remainder of three groups, it is 0.3.
          "zen4-l2-microcode": 100.3}
# APerf's own names, as the raw events that it opens.
APERF = {"Instructions": "r8", "Cycles": "r11", "Frontend-Stalls": "r23", "Branches": "r10",
         "Instruction-TLB": "r2", "Instruction-TLB-TW": "r35", "L1-Instructions": "r1",
         "Backend-Stalls": "r24", "L3": "r37", "L2": "r17", "Data-TLB": "r5", "Data-TLB-TW": "r34",
         "L1-Data": "r3"}

TREE = {
    "retiring": [], "retiring/light_operations": ["retiring_fastpath"],
    "retiring/heavy_operations": ["retiring_microcode"], "bad_speculation": [],
    "bad_speculation/branch_mispredicts": ["branch_mispredict", "bad_speculation_mispredicts"],
    "bad_speculation/machine_clears": ["bad_speculation_pipeline_restarts"], "frontend_bound": [],
    "frontend_bound/fetch_latency": ["frontend_bound_latency"],
    "frontend_bound/fetch_bandwidth": ["frontend_bound_bandwidth"], "backend_bound": [],
    "backend_bound/memory_bound": ["backend_bound_memory"],
    "backend_bound/core_bound": ["backend_bound_cpu"], "smt_contention": [],
}
NODES = {name: path for path, names in TREE.items() for name in [path.split("/")[-1], *names]}
BANDWIDTH = "dram_bandwidth_bytes_per_second"
# The family after "pmu_", its member, the published unit, and the published value's last digit.
OTHERS = {
    "insn per cycle": ("node_instructions_per_cycle", None, 1, .01),
    "of all branches": ("node_branch_miss_ratio", None, .01, .01),
    "frontend cycles idle": ("node_stall_ratio", "frontend", .01, .01),
    "backend cycles idle": ("node_stall_ratio", "backend", .01, .01),
    "of all L1-dcache accesses": ("node_cache_miss_ratio", "l1d", .01, .01),
    "of all L1-icache accesses": ("node_cache_miss_ratio", "l1i", .01, .01),
    "L2MPKI_All": ("node_cache_mpki", "l2", 1, .01),
    "L1MPKI": ("node_cache_mpki", "l1d_load", 1, .01),
    "L2MPKI": ("node_cache_mpki", "l2_load", 1, .01),
    "L3MPKI": ("node_cache_mpki", "llc_load", 1, .01),
    "DRAM_BW_Use": (BANDWIDTH, None, 1e9, .001),
    "memory_bandwidth_read": (BANDWIDTH, "read", 1e6, .001),
    "memory_bandwidth_write": (BANDWIDTH, "write", 1e6, .001),
    "umc_mem_read_bandwidth": (BANDWIDTH, "read", 1e6, .1),
    "umc_mem_write_bandwidth": (BANDWIDTH, "write", 1e6, .1),
    "nps1_die_to_dram": ("dram_bytes_total", "total", 2**20, .01),
    "l2_tlb_miss_rate": ("node_tlb_miss_ratio", "l2_tlb", .01, .1),
    "l1i_tlb_miss_rate": ("node_tlb_miss_ratio", "l1_itlb", .01, .1),
    "l1d_tlb_miss_rate": ("node_tlb_miss_ratio", "l1_dtlb", .01, .1),
    "itlb_walk_rate": ("node_tlb_miss_ratio", "itlb", .01, .1),
    "dtlb_walk_rate": ("node_tlb_miss_ratio", "dtlb", .01, .1),
    "itlb_mpki": ("node_tlb_mpki", "itlb", 1, .1),
    "dtlb_mpki": ("node_tlb_mpki", "dtlb", 1, .1),
    "branch_mpki": ("node_branch_mpki", None, 1, .1),
    "branch_miss_pred_rate": ("node_branch_miss_ratio", None, .01, .1),
    "ll_cache_read_mpki": ("node_cache_mpki", "llc", 1, .1),
    **{f"{theirs}_cache_mpki": ("node_cache_mpki", ours, 1, .1)
       for theirs, ours in [("l1i", "l1i"), ("l1d", "l1d"), ("l2d", "l2")]},
    **{f"{theirs}_cache_miss_rate": ("node_cache_miss_ratio", ours, .01, .1)
       for theirs, ours in [("l1i", "l1i"), ("l1d", "l1d"), ("l2d", "l2")]},
    # APerf truncates, and so may be off by a whole digit.
    "ipc": ("node_instructions_per_cycle", None, 1, .02),
    "stall-frontend-pkc": ("node_stall_ratio", "frontend", .001, .02),
    "stall-backend-pkc": ("node_stall_ratio", "backend", .001, .02),
    "inst-tlb-mpki": ("node_tlb_mpki", "l1_itlb", 1, .02),
    "inst-tlb-tw-pki": ("node_tlb_mpki", "itlb", 1, .02),
    "data-tlb-mpki": ("node_tlb_mpki", "l1_dtlb", 1, .02),
    "data-tlb-tw-pki": ("node_tlb_mpki", "dtlb", 1, .02),
    "inst-l1-mpki": ("node_cache_mpki", "l1i", 1, .02),
    "data-l1-mpki": ("node_cache_mpki", "l1d", 1, .02),
    "l3-mpki": ("node_cache_mpki", "llc", 1, .02),
    "l2-mpki": ("node_cache_mpki", "l2", 1, .02),
}


def as_perf_stat(case, without=()):
    lines = [" Performance counter stats for 'published':", ""]
    for key, count in case["counts"].items():
        event, percent = key.split("#")[0], case["running_percent"].get(key)
        unit = "ns" if event == "duration_time" else ""
        if not event.startswith(without):
            lines.append(f"{count:>18,} {unit:<3} {APERF.get(event, event):<60}"
                         + (f" ({percent:.2f}%)" if percent else ""))
    lines += [f"{amount:>18,.2f} MiB {event}"
              for event, amount in case.get("counts_mib", {}).items()]
    if case["seconds"]:
        lines += ["", f"{case['seconds']:18.9f} seconds time elapsed"]
    return "\n".join(lines) + "\n"


def served(scrape, family, member):
    values = [value for labels, value in scrape.select(f"pmu_{family}")
              if member is None or member in labels.values()]
    return sum(values) if values else None


def compare(case, scrape, published):
    """Yields the name, what is served in the published unit, the value, and the tolerance."""
    for name, value in published.items():
        node = NODES.get(name.removeprefix("tma_").lower().replace(" ", "_"))
        if node:
            family, member = "node_topdown_ratio", node
            unit, digit = (1, .01) if case["unit"][name] == "ratio" else (.01, .1)
            if case["id"] in FITTED:  # whose sum is rounded too
                value, digit = value * 100 / FITTED[case["id"]], digit * (1 + value / 100)
        elif name in OTHERS:
            family, member, unit, digit = OTHERS[name]
        else:
            yield name, None, value, 0
            continue
        got = served(scrape, family, member)
        yield name, got if got is None else got / unit, value, digit / 2


def comparisons(identifier, folder):
    case = CASES[identifier]
    published = {name: value for name, value in case["published"].items()
                 if name not in case["unconfirmed"] and name not in NO_COUNTERPART}
    published |= RECOMPUTED.get(identifier, {})
    # Where perf printed Intel's shares both with and without the corrections, so does `report`,
    # given a file with and without their events.
    corrected = {name: value for name, value in published.items() if name.startswith("tma_")}
    plain = {name: value for name, value in published.items() if name not in corrected}
    for values, without in [(corrected, ()), (plain, ("INT_MISC", "cpu/INT") if corrected else ())]:
        if values:
            (folder / "perf.txt").write_text(as_perf_stat(case, without))
            model = "generic" if "generic" in identifier else MODELS[identifier.split("-")[0]]
            scrape = reported(folder / "perf.txt", "--cpu", model)
            yield from compare(case, scrape, values)


@pytest.mark.parametrize("identifier", sorted(set(CASES) - set(CANNOT_APPLY)))
def test_published_values(identifier, tmp_path):
    results = list(comparisons(identifier, tmp_path))
    assert results
    assert [(name, got, want) for name, got, want, tolerance in results
            if got is None or abs(got - want) > tolerance * 1.001] == []

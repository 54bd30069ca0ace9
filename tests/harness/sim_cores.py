"""What each core's events count, given what a program truly does.

Codes and meanings come from the vendors' files (Intel's perfmon, Arm's telemetry, Linux's
pmu-events, the Ampere PMU Profiler), never from metrics/cpus/, so that a wrong code or formula
there shows as a wrong number. A code that is missing here counts at an arbitrary, plausible rate.
"""

from typing import NamedTuple

from harness.sim_work import LEVEL_1, TREE, Work

ALL = (1 << 64) - 1


class Code(NamedTuple):
    """Matches the events whose config, config1 and config2 have these bits under the mask."""

    value: tuple[int, int, int]
    mask: tuple[int, int, int]


def bits(config: int, mask: int = ALL) -> Code:
    return Code((config, 0, 0), (mask, 0, 0))


def x86(event: int, umask: int = 0, cmask: int = 0, edge: int = 0) -> Code:
    return bits(event >> 8 << 32 | cmask << 24 | edge << 18 | umask << 8 | event & 0xff)


def x86_flag(event: int, umask: int) -> Code:
    """Unit mask bits that may be combined with others, whose counts then add up."""
    return bits(x86(event, umask).value[0], ALL & ~0xff00 | umask << 8)


Events = dict[str, tuple[Code, float]]

INTEL_TREE = TREE | {
    "fetch_latency": {"icache_misses": .4, "itlb_misses": .15, "branch_resteers": .3, "rest": .15},
    "memory_bound": {"l1_bound": .15, "l2_bound": .1, "l3_bound": .2, "dram_bound": .4,
                     "store_bound": .08, "rest": .07},
    "core_bound": {"divider": .1, "ports_utilization": .75, "rest": .15},
}
ZEN_TREE = TREE | {"": LEVEL_1 | {"smt_contention": .09}}
AMPERE_TREE = TREE | {
    "fetch_latency": {"icache_misses": .4, "itlb_misses": .15, "flush_recovery": .25,
                      "bob_full": .1, "rest": .1},
    "memory_bound": {"l2_bound": .3, "dtlb_bound": .15, "l2_miss_bound": .55},
    "core_bound": {"resource_bound": .7, "rest": .3},
    "resource_bound": {"rob_full": .3, "ixu_full": .2, "fsu_full": .1, "lob_full": .2,
                       "sob_full": .1, "rest": .1},
}


def intel_architectural(w: Work) -> Events:
    return {
        "cycles": (x86(0x3c), w.cycles),
        "instructions": (x86(0xc0), w.instructions),
        "ref-cycles": (x86(0, 3), 2.1e9),
        "BR_INST_RETIRED.ALL_BRANCHES": (x86(0xc4), .19 * w.instructions),
        "BR_MISP_RETIRED.ALL_BRANCHES": (x86(0xc5), w.count["branch"]),
        "LONGEST_LAT_CACHE.REFERENCE": (x86(0x2e, 0x4f), w.count["l2"]),
        "LONGEST_LAT_CACHE.MISS": (x86(0x2e, 0x41), w.count["llc"]),
    }


def skylake(w: Work) -> Events:
    """Level 1 only, and without SMT."""
    wasted = w.slots["bad_speculation"]
    return intel_architectural(w) | {
        "IDQ_UOPS_NOT_DELIVERED.CORE": (x86(0x9c, 1), w.slots["frontend_bound"]),
        "UOPS_ISSUED.ANY": (x86(0x0e, 1), w.slots["retiring"] + .7 * wasted),
        "UOPS_RETIRED.RETIRE_SLOTS": (x86(0xc2, 2), w.slots["retiring"]),
        "INT_MISC.RECOVERY_CYCLES": (x86(0x0d, 1), .3 * wasted / w.width),
    }


def dropped_uops(w: Work) -> float:
    """Slots that the hardware gives to the frontend, though they belong to bad speculation."""
    return .15 * min(w.slots["bad_speculation"], w.slots["fetch_latency"])


def intel_slots(w: Work, misplaced_backend: float = 0) -> Events:
    frontend = w.slots["frontend_bound"] + dropped_uops(w)
    backend = w.slots["backend_bound"] - misplaced_backend
    return intel_architectural(w) | {
        "slots": (x86(0, 4), w.all_slots),
        "topdown-retiring": (x86(0, 0x80), w.slots["retiring"]),
        "topdown-bad-spec": (x86(0, 0x81), w.all_slots - frontend - backend - w.slots["retiring"]),
        "topdown-fe-bound": (x86(0, 0x82), frontend),
        "topdown-be-bound": (x86(0, 0x83), backend),
        "TOPDOWN.SLOTS_P": (x86(0xa4, 1), w.all_slots),
        "TOPDOWN.BACKEND_BOUND_SLOTS": (x86(0xa4, 2), backend),
        "IDQ_BUBBLES.CORE": (x86(0x9c, 1), frontend),
        "UOPS_RETIRED.SLOTS": (x86(0xc2, 2), w.slots["retiring"]),
    }


def sunny_cove(w: Work) -> Events:
    """Level 1 only."""
    clears = 1.1 * w.count["branch"]
    return intel_slots(w, misplaced_backend=w.width * clears) | {
        "INT_MISC.UOP_DROPPING": (x86(0x0d, 0x10), dropped_uops(w)),
        "INT_MISC.CLEARS_COUNT": (x86(0x0d, 1, cmask=1, edge=1), clears),
    }


def golden_cove(w: Work) -> Events:
    stalls, count = w.stalls, w.count
    latency = w.slots["fetch_latency"] + dropped_uops(w)
    past_l2 = stalls["l3_bound"] + stalls["dram_bound"]
    on_loads = stalls["l1_bound"] + stalls["l2_bound"] + past_l2
    ports = stalls["ports_utilization"]
    one_port = ports * (1 - .3 * w.share["core_bound"] - .5 * w.share["retiring"])
    invalidations, kept = count["invalidation"], count["snoop"] - count["invalidation"]
    dtlb_hits = count["l1_dtlb"] - count["dtlb"]
    return intel_slots(w) | {
        "topdown-heavy-ops": (x86(0, 0x84), w.slots["heavy_operations"]),
        "topdown-br-mispredict": (x86(0, 0x85), w.slots["branch_mispredicts"]),
        "topdown-fetch-lat": (x86(0, 0x86), latency),
        "topdown-mem-bound": (x86(0, 0x87), w.slots["memory_bound"]),
        "TOPDOWN.BAD_SPEC_SLOTS": (x86(0xa4, 4), w.slots["bad_speculation"] - dropped_uops(w)),
        "TOPDOWN.BR_MISPREDICT_SLOTS": (x86(0xa4, 8), w.slots["branch_mispredicts"]),
        "TOPDOWN.MEMORY_BOUND_SLOTS": (x86(0xa4, 0x10), w.slots["memory_bound"]),
        "IDQ_BUBBLES.CYCLES_0_UOPS_DELIV.CORE": (x86(0x9c, 1, cmask=6), latency / w.width),
        "UOPS_RETIRED.HEAVY": (x86(0xc2, 1), w.slots["heavy_operations"]),
        "INT_MISC.UOP_DROPPING": (x86(0xad, 0x10), dropped_uops(w)),
        "ICACHE_DATA.STALLS": (x86(0x80, 4), stalls["icache_misses"]),
        "ICACHE_TAG.STALLS": (x86(0x83, 4), stalls["itlb_misses"]),
        "INT_MISC.CLEAR_RESTEER_CYCLES": (x86(0xad, 0x80), .6 * stalls["branch_resteers"]),
        "INT_MISC.UNKNOWN_BRANCH_CYCLES": (Code((0x40ad, 7, 0), (ALL, ALL, 0)),
                                           .4 * stalls["branch_resteers"]),
        "EXE_ACTIVITY.BOUND_ON_LOADS": (x86(0xa6, 0x21, cmask=5), on_loads),
        "MEMORY_ACTIVITY.STALLS_L1D_MISS": (x86(0x47, 3, cmask=3), stalls["l2_bound"] + past_l2),
        "MEMORY_ACTIVITY.STALLS_L2_MISS": (x86(0x47, 5, cmask=5), past_l2),
        "MEMORY_ACTIVITY.STALLS_L3_MISS": (x86(0x47, 9, cmask=9), stalls["dram_bound"]),
        "EXE_ACTIVITY.BOUND_ON_STORES": (x86(0xa6, 0x40, cmask=2), stalls["store_bound"]),
        "ARITH.DIV_ACTIVE": (x86(0xb0, 9, cmask=1), stalls["divider"]),
        "CYCLE_ACTIVITY.STALLS_TOTAL": (x86(0xa3, 4, cmask=4), on_loads + stalls["core_bound"]),
        "EXE_ACTIVITY.EXE_BOUND_0_PORTS": (x86(0xa6, 0x80), .2 * ports),
        "RS.EMPTY_RESOURCE": (x86(0xa5, 1), .15 * ports),
        "RESOURCE_STALLS.SCOREBOARD": (x86(0xa2, 2), .05 * ports),
        "EXE_ACTIVITY.1_PORTS_UTIL": (x86(0xa6, 2), one_port),
        "EXE_ACTIVITY.2_3_PORTS_UTIL": (x86(0xa6, 0xc), .5 * ports),
        "L2_RQSTS.ALL_CODE_RD": (x86(0x24, 0xe4), count["l1i"]),
        "L1D.REPLACEMENT": (x86(0x51, 1), count["l1d"]),
        "L2_LINES_IN.ALL": (x86(0x25, 0x1f), count["l2"]),
        "ITLB_MISSES.WALK_COMPLETED": (x86(0x11, 0x0e), count["itlb"]),
        "ITLB_MISSES.STLB_HIT": (x86(0x11, 0x20), count["l1_itlb"] - count["itlb"]),
        "DTLB_LOAD_MISSES.WALK_COMPLETED": (x86(0x12, 0x0e), .75 * count["dtlb"]),
        "DTLB_STORE_MISSES.WALK_COMPLETED": (x86(0x13, 0x0e), .25 * count["dtlb"]),
        "DTLB_LOAD_MISSES.STLB_HIT": (x86(0x12, 0x20), .75 * dtlb_hits),
        "DTLB_STORE_MISSES.STLB_HIT": (x86(0x13, 0x20), .25 * dtlb_hits),
        "CORE_SNOOP_RESPONSE.MISS": (x86_flag(0x27, 0x01), .4 * kept),
        "CORE_SNOOP_RESPONSE.I_HIT_FSE": (x86_flag(0x27, 0x02), .3 * invalidations),
        "CORE_SNOOP_RESPONSE.S_HIT_FSE": (x86_flag(0x27, 0x04), .3 * kept),
        "CORE_SNOOP_RESPONSE.S_FWD_M": (x86_flag(0x27, 0x08), .2 * kept),
        "CORE_SNOOP_RESPONSE.I_FWD_M": (x86_flag(0x27, 0x10), .5 * invalidations),
        "CORE_SNOOP_RESPONSE.I_FWD_FE": (x86_flag(0x27, 0x20), .2 * invalidations),
        "CORE_SNOOP_RESPONSE.S_FWD_FE": (x86_flag(0x27, 0x40), .1 * kept),
        "MEM_LOAD_L3_HIT_RETIRED.XSNP_FWD": (x86(0xd2, 4), count["hitm"]),
        "MEM_LOAD_L3_MISS_RETIRED.REMOTE_HITM": (x86(0xd3, 4), count["remote_hitm"]),
        "MACHINE_CLEARS.MEMORY_ORDERING": (x86(0xc3, 2), count["memory_ordering_clear"]),
    }


def atom(w: Work, retiring: int, hitm: Code) -> Events:
    """Level 1 and coherence only."""
    return intel_architectural(w) | {
        "topdown-fe-bound": (x86(0x71), w.slots["frontend_bound"]),
        "topdown-bad-spec": (x86(0x73), w.slots["bad_speculation"]),
        "topdown-be-bound": (x86(0x74), w.slots["backend_bound"]),
        "topdown-retiring": (x86(retiring), w.slots["retiring"]),
        "loads that hit a modified line": (hitm, w.count["hitm"]),
        "MACHINE_CLEARS.MEMORY_ORDERING": (x86(0xc3, 2), w.count["memory_ordering_clear"]),
    }


def zen(w: Work) -> Events:
    count = w.count
    near, dram = count["cross_ccx_fill"], count["llc"]
    from_ccx = max(count["l2"] - near - dram, 0)
    fills = {"local_l2": (0x01, count["l1d"] - from_ccx - near - dram),
             "local_ccx": (0x02, from_ccx), "near_cache": (0x04, .7 * near),
             "dram_io_near": (0x08, .8 * dram), "far_cache": (0x10, .3 * near),
             "dram_io_far": (0x40, .2 * dram)}
    return {
        "cycles": (x86(0x76), w.cycles),
        "instructions": (x86(0xc0), w.instructions),
        "ex_ret_brn": (x86(0xc2), .19 * w.instructions),
        "ex_ret_brn_misp": (x86(0xc3), count["branch"]),
        "de_op_queue_empty": (x86(0xa9), w.stalls["frontend_bound"]),
        "l2_request_g1.cacheable_ic_read": (x86_flag(0x60, 0x10), count["l1i"]),
        "l2_cache_req_stat.ic_dc_miss_in_l2": (x86(0x64, 9), .7 * count["l2"]),
        "l2_pf_miss_l2_hit_l3": (x86_flag(0x71, 0x1f), .2 * count["l2"]),
        "l2_pf_miss_l2_l3": (x86_flag(0x72, 0x1f), .1 * count["l2"]),
        "bp_l1_tlb_miss_l2_tlb_hit": (x86(0x84), count["l1_itlb"] - count["itlb"]),
        "bp_l1_tlb_miss_l2_tlb_miss.all": (x86_flag(0x85, 0x0f), count["itlb"]),
        "ls_l1_d_tlb_miss.all_l2_miss": (x86_flag(0x45, 0xf0), count["dtlb"]),
        "ls_l1_d_tlb_miss.all_l2_hit": (x86_flag(0x45, 0x0f), count["l1_dtlb"] - count["dtlb"]),
        **{f"ls_any_fills_from_sys.{source}": (x86_flag(0x44, umask), amount)
           for source, (umask, amount) in fills.items()},
        # Prefetchers bring the other fills, but none from another complex's cache.
        **{f"ls_dmnd_fills_from_sys.{source}": (x86_flag(0x43, umask),
                                                amount * (1 if "cache" in source else .6))
           for source, (umask, amount) in fills.items()},
    }


def zen_slots(w: Work, restarts: Code) -> Events:
    slots = w.slots
    waiting = .8 * w.stalls["backend_bound"]
    return zen(w) | {
        "no_ops_from_frontend": (x86(0x1a0, 0x01), slots["frontend_bound"]),
        "no_ops_from_frontend:full": (x86(0x1a0, 0x01, cmask=w.width), w.stalls["fetch_latency"]),
        "backend_stalls": (x86(0x1a0, 0x1e), slots["backend_bound"]),
        "smt_contention": (x86(0x1a0, 0x60), slots.get("smt_contention", 0)),
        "de_src_op_disp.all": (x86(0xaa, 7), slots["retiring"] + slots["bad_speculation"]),
        "ex_ret_ops": (x86(0xc1), slots["retiring"]),
        "ex_ret_ucode_ops": (x86(0x1c2), slots["heavy_operations"]),
        "ex_no_retire.not_complete": (x86(0xd6, 0x02), waiting),
        "ex_no_retire.load_not_complete": (x86(0xd6, 0xa2), .8 * w.stalls["memory_bound"]),
        "pipeline_restarts": (restarts, restarts_beside_mispredicts(w)),
    }


def restarts_beside_mispredicts(w: Work) -> float:
    """Each flush wastes as many slots, whatever its cause."""
    return w.count["branch"] * w.share["machine_clears"] / max(w.share["branch_mispredicts"], 1e-9)


def armv8(w: Work) -> Events:
    count = w.count
    return {
        "L1I_CACHE_REFILL": (bits(0x01), count["l1i"]),
        "L1I_TLB_REFILL": (bits(0x02), count["l1_itlb"]),
        "L1D_CACHE_REFILL": (bits(0x03), count["l1d"]),
        "L1D_TLB_REFILL": (bits(0x05), count["l1_dtlb"]),
        "instructions": (bits(0x08), w.instructions),
        "BR_MIS_PRED": (bits(0x10), 1.15 * count["branch"]),
        "cycles": (bits(0x11), w.cycles),
        "L2D_CACHE_REFILL": (bits(0x17), count["l2"]),
        "BR_RETIRED": (bits(0x21), .19 * w.instructions),
        "BR_MIS_PRED_RETIRED": (bits(0x22), count["branch"]),
        "STALL_FRONTEND": (bits(0x23), w.stalls["frontend_bound"]),
        "STALL_BACKEND": (bits(0x24), w.stalls["backend_bound"]),
        "REMOTE_ACCESS": (bits(0x31), count["remote_access"]),
        "DTLB_WALK": (bits(0x34), count["dtlb"]),
        "ITLB_WALK": (bits(0x35), count["itlb"]),
        "L1D_CACHE": (bits(0x04), .38 * w.instructions),
        "L1I_CACHE": (bits(0x14), .3 * w.instructions),
        "LL_CACHE_RD": (bits(0x36), count["l2"]),
        "LL_CACHE_MISS_RD": (bits(0x37), count["llc"]),
        "L2D_CACHE_INVAL": (bits(0x58), count["invalidation"]),
        "INST_SPEC": (bits(0x1b), 1.1 * w.instructions),
        "DP_SPEC": (bits(0x73), .45 * w.instructions),
    }


def neoverse(w: Work, refill: tuple[int, int], overcounts: bool = False) -> Events:
    """Level 1 only. After a mispredicted branch, the frontend and the backend stall for `refill`
    cycles that belong to bad speculation. Early N2 cores count one stalled slot too many a cycle.
    """
    events = armv8(w)
    in_frontend, in_backend = (cycles * events["BR_MIS_PRED"][1] * w.width for cycles in refill)
    frontend = w.slots["frontend_bound"] + in_frontend + overcounts * w.cycles
    backend = w.slots["backend_bound"] + in_backend
    issued = w.slots["retiring"] + w.slots["bad_speculation"] - in_frontend - in_backend
    assert issued >= w.slots["retiring"], "too little bad speculation for so many mispredicts"
    return events | {
        "OP_RETIRED": (bits(0x3a), w.slots["retiring"]),
        "OP_SPEC": (bits(0x3b), issued),
        "STALL_SLOT_BACKEND": (bits(0x3d), backend),
        "STALL_SLOT_FRONTEND": (bits(0x3e), frontend),
        "STALL_SLOT": (bits(0x3f), frontend + backend),
        "STALL_FRONTEND_FLUSH": (bits(0x8162), in_frontend / w.width),
    }


def ampere(w: Work, frontend_tlb: int, backend_tlb: int) -> Events:
    stalls = w.stalls
    overcount = .3 * stalls["bad_speculation"]  # erratum AC03_CPU_29
    return armv8(w) | {
        "STALL_FRONTEND": (bits(0x23), stalls["fetch_latency"] + overcount),
        "STALL_SLOT_FRONTEND": (bits(0x3e), w.slots["frontend_bound"] + w.width * overcount),
        "OP_RETIRED": (bits(0x3a), w.slots["retiring"]),
        "OP_SPEC": (bits(0x3b), w.slots["retiring"] + w.slots["bad_speculation"]),
        "STALL_SLOT_BACKEND": (bits(0x3d), w.slots["backend_bound"]),
        "GPC_FLUSH": (bits(0x120), w.count["branch"] + restarts_beside_mispredicts(w)),
        "L2C_SNOOP": (bits(0x156), w.count["snoop"]),
        "STALL_FRONTEND_CACHE": (bits(0xd20b), stalls["icache_misses"]),
        "STALL_FRONTEND_TLB": (bits(frontend_tlb), stalls["itlb_misses"]),
        "IDR_STALL_FLUSH": (bits(0xd206), stalls["flush_recovery"]),
        "IDR_STALL_BOB_ID": (bits(0xd200), stalls["bob_full"]),
        "STALL_BACKEND_CACHE": (bits(0xd20d), stalls["l2_bound"] + stalls["l2_miss_bound"]),
        "STALL_BACKEND_MEM": (bits(0x4005), stalls["l2_miss_bound"]),
        "STALL_BACKEND_TLB": (bits(backend_tlb), stalls["dtlb_bound"]),
        "STALL_BACKEND_RESOURCE": (bits(0xd20f), stalls["resource_bound"]),
        "IDR_STALL_LOB_ID": (bits(0xd201), stalls["lob_full"]),
        "IDR_STALL_SOB_ID": (bits(0xd202), stalls["sob_full"]),
        "IDR_STALL_IXU_SCHED": (bits(0xd203), stalls["ixu_full"]),
        "IDR_STALL_FSU_SCHED": (bits(0xd204), stalls["fsu_full"]),
        "IDR_STALL_ROB_ID": (bits(0xd205), stalls["rob_full"]),
        "IXU_NUM_UOPS_ISSUED": (bits(0xd300), .9 * w.slots["retiring"]),
        "FSU_ISSUED": (bits(0xd400), .15 * w.slots["retiring"]),
    }

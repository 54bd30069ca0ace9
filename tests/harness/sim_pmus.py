"""Each model's PMUs as Linux presents them: names, formats, counters and constraints."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from harness import sim_cores as cores
from harness.sim_cores import ALL, Code, Events, bits, x86
from harness.sim_work import TREE, Tree, Work

FIXED_COUNTER, METRIC_COUNTER = 32, 48  # the first of each, numbered as in Linux


@dataclass(frozen=True)
class Core:
    pmu: str
    events: Callable[[Work], Events]
    width: int
    general: int  # counters
    formats: str
    tree: Tree = field(default_factory=lambda: TREE)
    fixed: Sequence[str] = ()  # the events that have a counter of their own
    limits: Sequence[tuple[Code, int]] = ()  # the general counters that codes may use
    core_type: str | None = None


@dataclass(frozen=True)
class Uncore:
    """PMUs named `name` with {} for a number; `count` in each socket."""

    name: str
    count: int
    counters: int
    formats: str
    # What each code counts: (code, bytes read per count, bytes written per count), with 0 for
    # traffic that it does not see. A socket's traffic is spread evenly over the PMUs.
    traffic: Sequence[tuple[Code, float, float]] = ()
    names: Mapping[str, str] = field(default_factory=dict)
    numbered_across_sockets: bool = False


@dataclass(frozen=True)
class Model:
    identity: tuple[str, int, int, int]  # vendor, family, model, revision; "arm" has a MIDR's
    cores: Sequence[Core]
    uncores: Sequence[Uncore] = ()
    smt: bool = False


def low_four(*spans: Iterable[int]) -> list[tuple[Code, int]]:
    return [(bits(event, 0xff), 0xf) for span in spans for event in span]


INTEL_FORMATS = ("event=0-7 umask=8-15 edge=18 pc=19 inv=23 cmask=24-31 "
                 "offcore_rsp=config1:0-63 ldlat=config1:0-15")
INTEL_FIXED = ("instructions", "cycles", "ref-cycles")
BIG_FORMATS = INTEL_FORMATS + " frontend=config1:0-23"
SKYLAKE = Core("cpu", cores.skylake, 4, 4, BIG_FORMATS + " any=21", fixed=INTEL_FIXED,
               limits=[(bits(0x2a3, 0xffff), 0xf), (bits(0x148, 0xffff), 0xf)])
SUNNY_COVE = Core(
    "cpu", cores.sunny_cove, 5, 8, BIG_FORMATS, fixed=(*INTEL_FIXED, "slots"),
    limits=[(bits(code, 0xffff), 0xff) for code in (0x4a3, 0x10a3, 0x14a3)] + low_four(
        range(0x03, 0x0b), range(0x1f, 0x29), [0x32, 0xa3], range(0x48, 0x57), range(0x60, 0x8c),
        range(0xa8, 0xb1), range(0xb7, 0xbe), range(0xd0, 0xe7), range(0xef, 0xf5)))
GOLDEN_COVE_LIMITS = [
    (bits(0x4a4, 0xffff), 1), (bits(0x8a4, 0xffff), 1), (bits(0xcd, 0xff), 0xfe),
    *((bits(code, 0xffff), 0xf) for code in (0x1a3, 0x2a3, 0x8a3)),
    *low_four(set(range(0x01, 0x90)) - {0x2e, 0x3c}, range(0xd0, 0xe0))]
golden_cove = partial(Core, events=cores.golden_cove, width=6, general=8, formats=BIG_FORMATS,
                      tree=cores.INTEL_TREE, fixed=(*INTEL_FIXED, "slots"),
                      limits=GOLDEN_COVE_LIMITS)
CRESTMONT = Core("cpu", partial(cores.atom, retiring=0x72, hitm=x86(0xd4, 8)), 6, 8,
                 INTEL_FORMATS, fixed=INTEL_FIXED)
GRACEMONT = Core("cpu_atom", partial(cores.atom, retiring=0xc2, hitm=x86(0xd1, 0x20)), 5, 6,
                 INTEL_FORMATS, fixed=INTEL_FIXED, core_type="efficient")
amd = partial(Core, "cpu", general=6,
              formats="event=0-7,32-35 umask=8-15 edge=18 inv=23 cmask=24-31")
arm = partial(Core, "armv8_pmuv3_0", general=6, fixed=["cycles"],
              formats="event=0-15 long=config1:0 rdpmc=config1:1")


def intel_uncore(channels: int, events: Sequence[int], read: int, write: int) -> list[Uncore]:
    formats = "event=0-7 umask=8-15,32-55 edge=18 inv=23 thresh=24-31"
    suffixes = ["_sch0", "_sch1"] if len(events) > 1 else [""]
    size = 64 * len(events)
    names = {f"cas_count_{direction}{suffix}": f"event={event:#04x},umask={umask:#04x}"
             for suffix, event in zip(suffixes, events)
             for direction, umask in (("read", read), ("write", write))}
    traffic = [entry for event in events
               for entry in ((x86(event, read), size, 0), (x86(event, write), 0, size))]
    return [Uncore("uncore_imc_{}", channels, 4, formats, traffic, names),
            Uncore("uncore_imc_free_running_{}", 2, 4, "event=0-7 umask=8-15",
                   names={"dclk": "event=0xff,umask=0x10"}),
            Uncore("uncore_cha_{}", 4, 4, formats.replace("55", "63")),
            Uncore("uncore_upi_{}", 2, 4, formats)]


def fabric_channel(first: int, channel: int, umask: int) -> Code:
    event = first + 0x40 * channel
    return bits(event >> 8 << 32 | umask >> 8 << 24 | (umask & 0xff) << 8 | event & 0xff)


CLIENT_IMC = Uncore(
    "uncore_imc_free_running_{}", 2, 3, "event=0-7 umask=8-15",
    [(x86(0xff, 0x10), 64, 64), (x86(0xff, 0x20), 64, 0), (x86(0xff, 0x30), 0, 64)],
    {"data_total": "event=0xff,umask=0x10", "data_read": "event=0xff,umask=0x20",
     "data_write": "event=0xff,umask=0x30"})
AMD_L3 = Uncore("amd_l3", 1, 6, "event=0-7 umask=8-15 coreid=42-44 enallslices=46 enallcores=47 "
                "sliceid=48-50 threadmask=56-57")
OLD_AMD_UNCORE = [AMD_L3, Uncore(
    "amd_df", 1, 4, "event=0-7,32-35,59-60 umask=8-15",
    [(fabric_channel(0x07, channel, 0x38), 64 * 8, 64 * 8) for channel in range(8)])]
AMD_UNCORE = [
    AMD_L3,
    Uncore("amd_df", 1, 16, "event=0-7,32-37 umask=8-15,24-27",
           [(fabric_channel(0x1f, channel, umask), read * 12 / part, write * 12 / part)
            for channel in range(12) for base, part in ((0x7fe, .8), (0xbfe, .2), (0xffe, 1))
            for umask, read, write in ((base, 64, 0), (base + 1, 0, 64))]),
    Uncore("amd_umc_{}", 12, 4, "event=0-7 rdwrmask=8-9",
           [(bits(0x10a), 64, 0), (bits(0x20a), 0, 64), (bits(0x00a), 64, 64)],
           numbered_across_sockets=True)]


def mesh(ports: Sequence[tuple[int, int]] = ()) -> Uncore:
    """`ports` are the (node, device) pairs where memory controllers hang. A flit is 32 bytes."""
    mask = 0xffffffff_87ffffff
    size = 32 * len(ports)
    watchpoints = [
        (Code((3 << 51 | device << 48 | node << 32 | 1 << 31 | way << 16 | 0x7770, 0, ALL),
              (mask, 0, ALL)), *sizes)
        for node, device in ports for way, sizes in ((0, (size, 0)), (2, (0, size)))]
    # One request in twenty is retried, and so counts twice.
    requests = [(bits(0xd0005), 64 / 1.05, 64 / 1.05), (bits(0xc0005), 64 / .05, 64 / .05)]
    names = {f"hnf_{name}": f"type=0x5,eventid={event:#x}" for name, event in (
        ("cache_miss", 1), ("slc_sf_cache_access", 2), ("mc_retries", 0xc), ("mc_reqs", 0xd),
        ("snp_sent", 0x18))}
    names |= {f"watchpoint_{name}": f"type=0x7770,eventid={way:#x},wp_dev_sel=?,wp_chn_sel=?,"
              "wp_grp=?,wp_val=?,wp_mask=?" for name, way in (("up", 0), ("down", 2))}
    return Uncore(
        "arm_cmn_{}", 1, 8,
        "type=0-15 eventid=16-26 occupid=27-30 bynodeid=31 nodeid=32-47 wp_combine=27-30 "
        "wp_dev_sel=48-50 wp_chn_sel=51-55 wp_grp=56-57 wp_exclusive=58 wp_val=config1:0-63 "
        "wp_mask=config2:0-63", [*requests, *watchpoints], names,
        numbered_across_sockets=True)


ALTRA_MESH = mesh([(node, 0) for node in (8, 16, 24, 32, 456, 464, 472, 480)])
AMPERE_UNCORE = [
    mesh([(node, device) for node in (0, 56, 896, 952) for device in (0, 1)]),
    Uncore("ampere_mcu_pmu_{}", 8, 8, "event=0-32", [(bits(0xf), 64, 0), (bits(0x10), 0, 64)],
           {"rd_rda_sent": "event=0xf", "wr_wra_sent": "event=0x10"},
           numbered_across_sockets=True)]


def intel(model: int, stepping: int, core: Core, uncores: list[Uncore], smt: bool = True) -> Model:
    return Model(("GenuineIntel", 6, model, stepping), [core], uncores, smt)


def neoverse(part: int, revision: int, width: int, refill: tuple[int, int],
             overcounts: bool = False) -> Model:
    events = partial(cores.neoverse, refill=refill, overcounts=overcounts)
    return Model(("arm", 0x41, part, revision), [arm(events, width)], [mesh()])


def ampere(part: int, frontend_tlb: int, backend_tlb: int) -> Model:
    events = partial(cores.ampere, frontend_tlb=frontend_tlb, backend_tlb=backend_tlb)
    return Model(("arm", 0xc0, part, 0), [arm(events, 4, general=10, tree=cores.AMPERE_TREE)],
                 AMPERE_UNCORE)


def zen_with_slots(family: int, model: int, width: int, restarts: Code) -> Model:
    core = amd(partial(cores.zen_slots, restarts=restarts), width, tree=cores.ZEN_TREE)
    return Model(("AuthenticAMD", family, model, 1), [core], AMD_UNCORE, smt=True)


MODELS = {
    "skylakex": intel(0x55, 4, SKYLAKE, intel_uncore(6, [4], 0x03, 0x0c), smt=False),
    "cascadelakex": intel(0x55, 7, SKYLAKE, intel_uncore(6, [4], 0x03, 0x0c), smt=False),
    "icelakex": intel(0x6a, 6, SUNNY_COVE, intel_uncore(8, [4], 0x0f, 0x30)),
    "sapphirerapids": intel(0x8f, 8, golden_cove("cpu"), intel_uncore(8, [5], 0xcf, 0xf0)),
    "emeraldrapids": intel(0xcf, 2, golden_cove("cpu"), intel_uncore(8, [5], 0xcf, 0xf0)),
    "graniterapids": intel(0xad, 1, golden_cove("cpu"), intel_uncore(12, [5, 6], 0xcf, 0xf0)),
    "sierraforest": intel(0xaf, 3, CRESTMONT, intel_uncore(8, [5, 6], 0xcf, 0xf0), smt=False),
    "alderlake": Model(("GenuineIntel", 6, 0x97, 2),
                       [golden_cove("cpu_core", core_type="performance"), GRACEMONT],
                       [CLIENT_IMC], smt=True),
    "zen2": Model(("AuthenticAMD", 23, 0x31, 0), [amd(cores.zen, 6)], OLD_AMD_UNCORE, smt=True),
    "zen3": Model(("AuthenticAMD", 25, 0x01, 1), [amd(cores.zen, 6)], OLD_AMD_UNCORE, smt=True),
    "zen4": zen_with_slots(25, 0x11, 6, x86(0x96)),
    "zen5": zen_with_slots(26, 0x02, 8, x86(0x9f, 1)),
    "neoverse-n1": Model(("arm", 0x41, 0xd0c, 0x31), [arm(cores.armv8, 4)], [ALTRA_MESH]),
    "neoverse-v1": neoverse(0xd40, 0x11, 8, (4, 0)),
    "neoverse-n2": neoverse(0xd49, 3, 5, (1, 3)),
    "neoverse-v2": neoverse(0xd4f, 1, 8, (1, 3)),
    "neoverse-n3": neoverse(0xd8e, 0, 5, (4, 0)),
    "neoverse-v3": neoverse(0xd84, 0, 10, (4, 0)),
    "ampereone": ampere(0xac3, 0xd20c, 0xd20e),
    "ampereonex": ampere(0xac4, 0x815c, 0x8167),
    "generic": Model(("arm", 0x41, 0xd41, 0), [arm(cores.armv8, 4)]),  # Cortex-A78: no table
}
EARLY_N2 = neoverse(0xd49, 0, 5, (1, 3), overcounts=True)

// What json.h writes, for the type checker of assets/*.js.

type Unit = "none" | "share" | "per_1000_instructions" | "hertz" | "bytes_per_second" |
    "per_second" | "cpus" | "seconds" | "count";
type Points = (number | null)[];

interface Metric {
    key: string;
    family: string;
    family_title: string;
    title: string;
    meaning?: string;
    unit: Unit;
    level: number;
    headline: boolean;
    parent?: string;
    core_type?: string;
    color?: string;
    total?: { title: string, unit: Unit };
}

interface Verdict {
    core_type?: string;
    withheld?: string;
    title?: string;
    fix?: string;
    path?: string[];
    evidence?: { metric: string, title: string, value: number, unit: Unit }[];
}

interface Subject {
    id: string;
    scope: "node" | "cpu" | "cgroup" | "socket";
    name: string;
    labels: Record<string, string>;
    values: Record<string, number>;
    totals: Record<string, number>;
    verdicts: Verdict[];
    times?: { user: number, system: number, idle: number };
    dram_utilisation?: number;
    timeline?: Record<string, Points>;
}

interface Profile {
    samples: number;
    functions: { name: string, self: number, total: number }[];
    calls: [depth: number, name: string, samples: number][];
}

interface Gate {
    condition: string;
    failed: boolean;
    outcome: string;
}

// The live window, or one file.
interface View {
    source: string;
    cpu_model: string;
    cpu_title: string;
    seconds: number | null;
    milliseconds?: number;
    dram_peak_bytes_per_second: number | null;
    node: Subject;
    selection?: Subject;
    sockets: Subject[];
    cpus: Subject[];
    cgroups: Subject[];
    cgroup_count: number;
    metrics: Metric[];
    absent: { metric: string, reason: string, meaning: string }[];
    advice: string[];
    // A file's. The live page fills in `from`, `ends` and the timelines from what it has seen.
    file?: string;
    host?: string;
    cpu_name?: string;
    command?: string;
    credit?: string;
    from?: number;
    ends?: number[];
    notes?: string[];
    unknown_events?: string[];
    profile?: Profile;
    gates?: Gate[];
}

interface Change {
    title: string;
    unit: Unit;
    level: number;
    total: boolean;
    before: number | null;
    after: number | null;
    margin: number | null;
    judgement: "same" | "noise" | "better" | "worse" | "higher" | "lower" | null;
}

interface Comparison {
    summary: string;
    warnings: string[];
    changes: Change[];
    before: View;
    after: View;
    gates: Gate[];
}

// A top-down category or a call, as the sunburst and the icicle draw it.
interface Branch {
    key: string;
    title: string;
    share: number; // of the whole tree
    color: string;
    hint: string;
    marked?: boolean;
    parent?: Branch;
    children: Branch[];
}

interface Line {
    title: string;
    color: string;
    points: Points;
}

type Child = Node | string | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | undefined | (() => void)>;

// TypeScript 4.8's library lacks it.
declare class DecompressionStream extends TransformStream<Uint8Array, Uint8Array> {
    constructor(format: "gzip");
}

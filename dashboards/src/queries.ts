/** The figures that the dashboards show, each written once, for any subject. */
import { family, stalls, treeDepth } from './catalog.js';
import { firstOf, relabel, sumBy, union, withLabels, withNode } from './promql.js';
import { type Reader, type Subject, windowOf } from './subjects.js';

const SLOTS = 'topdown_slots';
export const LEVEL_1 = 'level="1"';
/** The slots that a neighbour on the sibling thread does not decide. */
const OWN = 'category!="smt_contention"';

type Term = (read: Reader) => string;

const counted =
  (counter: string, ...matchers: string[]): Term =>
  (read) =>
    read(counter, ...matchers);

/**
 * A ratio of sums. `members` are the labels that tell a family's members apart. Each member's
 * divisor covers just the series that have that member, and just the time for which they had it, so
 * an event that a node lacks or has withdrawn dilutes nothing.
 */
function ratio(subject: Subject, numerator: Term, divisor: Term, by: string, members = '') {
  const matching = `ignoring (${members}) group_left ()`;
  const whole = (operation: string, read: Reader) =>
    `${operation} without (${members}) (${divisor(read)})`;
  const { samples } = subject;
  const part = samples
    ? `${numerator(samples)} / ${matching} ${whole('max', samples)}`
    : `${numerator(subject)} ^ 0`;
  const matched = `${part} * ${matching} ${whole('sum', subject)}`;
  return `(${sumBy(by, numerator(subject))} / (${sumBy(by, matched)} > 0))`;
}

interface Shares {
  by?: string;
  only?: string[];
  withoutSmt?: boolean;
}

function slotShares(subject: Subject, { by = 'level, category', only = [], withoutSmt }: Shares) {
  const own = withoutSmt ? [OWN] : [];
  const slots = counted(SLOTS, ...only, ...own);
  return ratio(subject, slots, counted(SLOTS, LEVEL_1, ...own), by, 'level, category');
}

const stallShares = (subject: Subject, by: string, ...matchers: string[]) =>
  ratio(subject, counted('stall_cycles', ...matchers), counted('cycles'), by, 'stage');

function stallsAsTree(subject: Subject) {
  const named = relabel(stallShares(subject, 'stage'), 'category', '${1}_stalls', 'stage', '(.+)');
  return withLabels(sumBy('category', named), { level: '1' });
}

/** The top-down tree by `level` and `category`, or the stall shares on a CPU without one. */
export const shares = (subject: Subject, options: Omit<Shares, 'by'> = {}) =>
  firstOf(slotShares(subject, options), stallsAsTree(subject));

/** One category's share for each `by`, with a stall share standing in where there is one. */
export function shareOf(subject: Subject, category: string, by: string) {
  const slots = slotShares(subject, { by, only: [`category="${category}"`] });
  const stall = stalls.find(({ standsFor }) => standsFor === category);
  return stall ? union(slots, stallShares(subject, by, `stage="${stall.stage}"`)) : slots;
}

/**
 * Each cgroup's or node's busy time times its own share, so that CPUs of any width add up. Busy time
 * has no core type, so a hybrid's two shares are weighted by their cycles.
 */
export function coresLost(subject: Subject, category: string, by: string) {
  const key = 'instance, cgroup';
  const typed = `${key}, core_type`;
  const cycles = subject('cycles', 'core_type!=""');
  const weights = `${sumBy(typed, cycles)} / on (${key}) group_left () (${sumBy(key, cycles)} > 0)`;
  const parts = shareOf(subject, category, typed);
  const share = sumBy(key, union(`${parts} * (${weights})`, parts));
  return sumBy(by, `${subject('busy_seconds')} * on (${key}) group_left () ${share}`);
}

/** Each node's share less its children's. The root, whose share is 1, has no `category`. */
export function unexplained(nodes: string) {
  const children = sumBy('parent', relabel(nodes, 'parent', '$1', 'category', '(.+)/[^/]+'));
  const asParents = relabel(children, 'category', '$1', 'parent', '(.*)');
  const terms = union(nodes, `group(${nodes})`, withLabels(`-${asParents}`, { term: 'children' }));
  return `clamp_min(${sumBy('category', terms)}, 0)`;
}

/**
 * The largest bottleneck, its largest child, and so on down, for as long as the child makes up a
 * third of its parent. Retiring takes the lead from 70% up. Reports have the same limits.
 */
export function dominantPath(subject: Subject) {
  const sharesOf = (...only: string[]) => slotShares(subject, { only });
  const bottlenecks = sharesOf(LEVEL_1, OWN, 'category!="retiring"');
  let path = `topk(1, ${bottlenecks} or ${sharesOf('category="retiring"')} >= 0.7)`;
  // Each round adds a level. Level 1 stays on the path by being its own parent.
  for (let depth = 2; depth <= treeDepth; depth++) {
    const nodes = sharesOf(`level=~"[1-${depth}]"`);
    const children = relabel(nodes, 'parent', '$1$2', 'category', '([^/]+)|(.+)/[^/]+');
    const parents = relabel(path, 'parent', '$1', 'category', '(.+)');
    path = `(topk by (parent, level) (1, ${children}) > on (parent) group_left () ${parents} / 3)`;
  }
  return firstOf(sumBy('level, category', path), `topk(1, ${stallsAsTree(subject)})`);
}

export const ipc = (subject: Subject, by = '') =>
  ratio(subject, counted('instructions'), counted('cycles'), by);

/** Per cycle that the sibling thread left to this one. Only for CPUs that report contention. */
export function ownIpc(subject: Subject) {
  const contention = slotShares(subject, { by: '', only: ['category="smt_contention"'] });
  return `(${ipc(subject)} / (1 - ${contention}))`;
}

/** A family's events per 1,000 instructions, by its members and `by`. */
export function perThousand(subject: Subject, id: string, by: string[] = [], ...only: string[]) {
  const { counter = id, label } = family(id);
  const labels = [...by, ...(label ? [label] : [])].join(', ');
  return `1000 * ${ratio(subject, counted(counter, ...only), counted('instructions'), labels, label)}`;
}

/** The same, with the metric's id as the label `metric`. */
export function perThousandById(subject: Subject, id: string) {
  const { label } = family(id);
  const rates = perThousand(subject, id);
  const named = label
    ? relabel(rates, 'metric', `${id}/$1`, label, '(.+)')
    : relabel(rates, 'metric', id);
  return sumBy('metric', named);
}

const ofKind =
  (kind: string): Term =>
  (read) =>
    `sum without (kind) (${read('coherence_events', `kind="${kind}"`)})`;

export function invalidationsPerSnoop(subject: Subject, by = '') {
  const snoops = ofKind('snoop');
  const invalidations: Term = (read) => `(${ofKind('invalidation')(read)} and ${snoops(read)})`;
  return ratio(subject, invalidations, snoops, by);
}

/** Per 1,000 instructions, the most telling sign of a contended line that each CPU has. */
export function contention(subject: Subject, by: string) {
  const kinds = ['hitm', 'invalidation', 'cross_ccx_fill'];
  const sign: Term = (read) => union(...kinds.map((kind) => ofKind(kind)(read)));
  return `1000 * ${ratio(subject, sign, counted('instructions'), by)}`;
}

/** Keeps those with over a tenth of a core. The ratios of the others are noise. */
export const ifActive = (figures: string, subject: Subject, by: string) =>
  `${figures} and ${sumBy(by, subject('busy_seconds'))} > 0.1`;

export const SOCKET = 'instance, node, socket';

export function dramBandwidth(window: string, by: string, matcher = '') {
  return sumBy(by, withNode(`rate(pmu_dram_bytes_total{${matcher}}${windowOf(window)})`));
}

export function dramPeak(window: string, matcher = '') {
  const peaks = `last_over_time(pmu_dram_peak_bytes_per_second{${matcher}}${windowOf(window)})`;
  return `max by (${SOCKET}) (${withNode(peaks)})`;
}

export const dramUtilisation = (window: string, matcher = '') =>
  `${dramBandwidth(window, SOCKET, matcher)} / ${dramPeak(window, matcher)}`;

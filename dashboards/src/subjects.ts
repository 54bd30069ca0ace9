/** Which series a panel is about. Every query gets its counters from one of these. */
import { union, withWorkload } from './promql.js';

/** The rates of a counter, named as after `pmu_<scope>_`, before anything is summed. */
export type Subject = (counter: string, ...matchers: string[]) => string;

/** What "All" stands for in the variables `workload` and `cpu`. It matches an absent label. */
export const NONE = '()';

/** Busy time and the counters of other than hybrid processors have no core type. */
export const CORE_TYPE = 'core_type=~"$core_type|"';

export interface Selection {
  /** Matchers for every series, for those of nodes and CPUs, and for those of pods. */
  all?: string[];
  machines?: string[];
  pods?: string[];
  /** Keeps to the nodes of `$cpu_model`. */
  oneModel?: boolean;
  offset?: string;
}

const rate = (name: string, matchers: string[], window: string) =>
  `rate(${name}{${matchers.join(', ')}}${window})`;

export function windowOf(window: string, offset?: string) {
  return offset ? `[${window}] offset ${offset}` : `[${window}]`;
}

/**
 * What the variables select: a Kubernetes workload, another cgroup, or with no workload whole nodes
 * or some of their CPUs. At most one of the three terms has series.
 */
export function selected(selection: Selection, window: string): Subject {
  const { all = [], machines = ['cpu=""'], pods = [] } = selection;
  const span = windowOf(window, selection.offset);
  const workload = 'workload=~"$workload"';
  return (counter, ...matchers) => {
    const common = [...all, ...matchers];
    const ofCgroups = `pmu_cgroup_${counter}_total`;
    const ofMachines = `__name__=~"pmu_(node|cpu)_${counter}_total"`;
    const rates = union(
      rate('', [ofMachines, workload, ...machines, ...common], span),
      rate(ofCgroups, ['workload!=""', workload, ...pods, ...common], span),
      rate(ofCgroups, ['workload=""', 'cgroup=~"$workload"', ...common], span),
    );
    const models = `last_over_time(pmu_exporter_info{cpu_model="$cpu_model"}${span})`;
    return selection.oneModel ? `(${rates} and on (instance) ${models})` : rates;
  };
}

export function every(scope: 'node' | 'cpu', window: string, ...all: string[]): Subject {
  return (counter, ...matchers) =>
    rate(`pmu_${scope}_${counter}_total`, [...all, ...matchers], windowOf(window));
}

/** With a `workload` label on each series. cgroup="/" is the remainder, and no workload. */
export function everyWorkload(window: string, ...all: string[]): Subject {
  return (counter, ...matchers) =>
    withWorkload(
      rate(`pmu_cgroup_${counter}_total`, ['cgroup!="/"', ...all, ...matchers], windowOf(window)),
    );
}

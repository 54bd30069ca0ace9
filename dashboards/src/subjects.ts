/** Which series a panel is about. Every query gets its counters from one of these. */
import { RANGE, union, withWorkload } from './promql.js';

/** The series of a counter, named as after `pmu_<scope>_`, before anything is summed. */
export type Reader = (counter: string, ...matchers: string[]) => string;

/** Reads rates; and over a whole time range, how many samples each rate rests on. */
export type Subject = Reader & { samples?: Reader };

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

export function windowOf(window: string, offset?: string) {
  return offset ? `[${window}] offset ${offset}` : `[${window}]`;
}

type Over = (name: string, matchers: string[]) => string;

function subjectOf(reader: (over: Over) => Reader, window: string, offset?: string): Subject {
  const using = (operation: string) =>
    reader(
      (name, matchers) =>
        `${operation}(${name}{${matchers.join(', ')}}${windowOf(window, offset)})`,
    );
  return Object.assign(using('rate'), window === RANGE && { samples: using('count_over_time') });
}

/**
 * What the variables select: a Kubernetes workload, another cgroup, or with no workload whole nodes
 * or some of their CPUs. At most one of the three terms has series.
 */
export function selected(selection: Selection, window: string): Subject {
  const { all = [], machines = ['cpu=""'], pods = [], offset } = selection;
  const workload = 'workload=~"$workload"';
  const models = `last_over_time(pmu_exporter_info{cpu_model="$cpu_model"}${windowOf(window, offset)})`;
  const reader =
    (over: Over): Reader =>
    (counter, ...matchers) => {
      const common = [...all, ...matchers];
      const ofCgroups = `pmu_cgroup_${counter}_total`;
      const ofMachines = `__name__=~"pmu_(node|cpu)_${counter}_total"`;
      const series = union(
        over('', [ofMachines, workload, ...machines, ...common]),
        over(ofCgroups, ['workload!=""', workload, ...pods, ...common]),
        over(ofCgroups, ['workload=""', 'cgroup=~"$workload"', ...common]),
      );
      return selection.oneModel ? `(${series} and on (instance) ${models})` : series;
    };
  return subjectOf(reader, window, offset);
}

export function every(scope: 'node' | 'cpu', window: string, ...all: string[]): Subject {
  const reader =
    (over: Over): Reader =>
    (counter, ...matchers) =>
      over(`pmu_${scope}_${counter}_total`, [...all, ...matchers]);
  return subjectOf(reader, window);
}

/** With a `workload` label on each series. cgroup="/" is the remainder, and no workload. */
export function everyWorkload(window: string, ...all: string[]): Subject {
  const reader =
    (over: Over): Reader =>
    (counter, ...matchers) =>
      withWorkload(over(`pmu_cgroup_${counter}_total`, ['cgroup!="/"', ...all, ...matchers]));
  return subjectOf(reader, window);
}

/** The dashboards' variables. Each offers only what exists for those before it. */
import {
  QueryVariableBuilder,
  VariableRefresh,
  VariableSort,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { DATASOURCE } from './panels.js';
import { RANGE, sumBy, withNode, withWorkload } from './promql.js';
import { NONE, type Selection, selected, windowOf } from './subjects.js';

export const NAMESPACE = 'namespace="$namespace"';
export const NODES = 'instance=~"$instance"';

const seen = (series: string) => `last_over_time(${series}${windowOf(RANGE)})`;
const busy = (selection: Selection) => selected(selection, RANGE)('busy_seconds');

/** Offers the values of `label` in the result of `query`, in its order. The first is the default. */
export function choice(name: string, title: string, query: string, label = name) {
  return new QueryVariableBuilder(name)
    .label(title)
    .datasource(DATASOURCE)
    .query(`query_result(${query})`)
    .regex(`/${label}="(.+)"/`)
    .refresh(VariableRefresh.OnTimeRangeChanged)
    .sort(VariableSort.Disabled);
}

const busiestFirst = (label: string, rates: string) => `sort_desc(${sumBy(label, rates)})`;

const orAll = (variable: QueryVariableBuilder, all: string) =>
  variable
    .includeAll(true)
    .allValue(all)
    .current({ text: 'All', value: '$__all' })
    .sort(VariableSort.NaturalAsc);

export function workload() {
  const cgroups = withWorkload(seen('pmu_cgroup_busy_seconds_total{cgroup!="/"}'));
  return orAll(
    choice('workload', 'Workload', `group by (workload) (${cgroups})`),
    NONE,
  ).description(
    'A Kubernetes workload, or the path of another cgroup. All stands for whole nodes.',
  );
}

function ofPods(...matchers: string[]) {
  const all = ['workload!=""', 'workload=~"$workload"', ...matchers].join(', ');
  return `rate(pmu_cgroup_busy_seconds_total{${all}}${windowOf(RANGE)})`;
}

export const namespace = () =>
  choice('namespace', 'Namespace', busiestFirst('namespace', ofPods()));

export const partOfWorkload = (label: 'pod' | 'container', title: string) =>
  orAll(choice(label, title, `group by (${label}) (${ofPods(NAMESPACE)})`), '.*').multi(true);

/** Shows the node's name, and stands for its instance, which every series has. */
const nodeChoice = (series: string) =>
  choice('instance', 'Node', busiestFirst('instance, node', withNode(series))).regex(
    '/instance="(?<value>[^"]+)",node="(?<text>[^"]+)"/',
  );

export const oneNode = (selection: Selection) => nodeChoice(busy(selection));

export const someNodes = (selection?: Selection) =>
  orAll(nodeChoice(selection ? busy(selection) : seen('pmu_exporter_info')), '.*').multi(true);

export function cpuModel(selection: Selection) {
  const models = `group by (instance, cpu_model) (${seen('pmu_exporter_info')})`;
  const weighted = `${models} * on (instance) group_left () ${sumBy('instance', busy(selection))}`;
  return choice('cpu_model', 'CPU model', busiestFirst('cpu_model', weighted)).description(
    'Shares and ratios mean little across CPU models, so one is shown at a time.',
  );
}

export const coreType = (selection: Selection) =>
  choice(
    'core_type',
    'Core type',
    busiestFirst('core_type', selected(selection, RANGE)('cycles')),
  ).description('For hybrid processors, whose two kinds of core are shown one at a time.');

export function cpus(...matchers: string[]) {
  const series = seen(`pmu_cpu_cycles_total{${['workload=~"$workload"', ...matchers].join(', ')}}`);
  return orAll(choice('cpu', 'CPU', `group by (cpu) (${series})`), NONE)
    .multi(true)
    .description('For whole nodes only. By default a single CPU has just level 1.');
}

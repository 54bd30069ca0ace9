import { category, tree } from './catalog.js';
import { graph, lines, newDashboard, stacked, titled } from './panels.js';
import { RANGE, STEP, withNode } from './promql.js';
import {
  contention,
  coresLost,
  dramBandwidth,
  dramUtilisation,
  ifActive,
  SOCKET,
} from './queries.js';
import { every, everyWorkload } from './subjects.js';
import {
  bar,
  HIDDEN,
  NODE_COLUMNS,
  REASON_COLUMN,
  sortBy,
  table,
  unit,
  WORKLOAD,
  width,
  workloadColumns,
} from './tables.js';
import { NODES, someNodes } from './variables.js';

const TOP = 15;
const workloads = everyWorkload(RANGE, NODES);

function ranking(id: string, note: string) {
  const { title, color, fix } = category(id);
  const description = `CPU time times this category's share, in cores, averaged over the time range. ${note} ${fix}`;
  return table({ title: `${title}: cores lost`, description, width: 12, height: 9 }, [
    ...workloadColumns('instance'),
    {
      title: 'Cores',
      query: `topk(${TOP}, ${coresLost(workloads, id, WORKLOAD)})`,
      style: [...unit('short', 2), width(180), ...bar(color)],
    },
  ]);
}

function overTime() {
  const levelOne = tree.filter(({ id }) => !id.includes('/'));
  const frame = {
    title: 'Where CPU time goes',
    description:
      'Busy cores of all selected nodes, by top-down category. Only retiring is useful work. CPUs with stall shares add only to frontend and backend.',
    width: 24,
  };
  const nodes = every('node', STEP, NODES);
  const cores = levelOne.map(({ id }) => lines(coresLost(nodes, id, ''), id));
  return titled(stacked(graph(frame, 'short', ...cores)), levelOne);
}

function contended() {
  return table(
    {
      title: 'Contended cache lines',
      description:
        'Per 1,000 instructions: loads of lines that another core had modified, or else invalidations, or else fills from another CCX. Above 1, look for false sharing. Workloads under a tenth of a core are left out.',
      width: 12,
      height: 9,
    },
    [
      ...workloadColumns('instance'),
      {
        title: 'Per 1,000',
        query: `topk(${TOP}, ${ifActive(contention(workloads, WORKLOAD), workloads, WORKLOAD)})`,
        style: [...unit('short', 2), width(180), ...bar('purple')],
      },
    ],
  );
}

function dram() {
  const busiest = `topk(${TOP}, ${dramBandwidth(RANGE, SOCKET, NODES)})`;
  return table(
    {
      title: 'DRAM bandwidth',
      description:
        'The busiest sockets, reads and writes together, averaged over the time range. The share needs dram.peak_bytes_per_second in the configuration. Most cloud guests cannot count DRAM traffic.',
      width: 12,
    },
    [
      ...NODE_COLUMNS,
      { title: 'Socket', field: 'socket', style: [width(80)] },
      {
        title: 'Bandwidth',
        query: busiest,
        style: [...unit('Bps', 1), width(220), ...bar('blue')],
      },
      {
        title: 'Of peak',
        query: `${dramUtilisation(RANGE, NODES)} and ${busiest}`,
        style: [...unit('percentunit', 0), width(90)],
      },
    ],
  ).noValue('-');
}

function missing() {
  const status = (matchers: string) =>
    `pmu_exporter_metric_status{scope="node", ${matchers}, ${NODES}}`;
  const firstReason = [
    status('metric="cycles"'),
    status('metric="stall_cycles/frontend", reason!="not_defined"'),
    status('metric="topdown"'),
  ].join(' or on (instance) ');
  const served = `{__name__=~"pmu_node_(topdown_slots|stall_cycles)_total", ${NODES}}`;
  const without = withNode(`(${firstReason}) unless on (instance) ${served}`);
  return table(
    {
      title: 'Where the PMU is missing',
      description:
        'Nodes with neither top-down nor stall shares, whose workloads are missing from the rankings. Run `pmu_exporter probe` there for the remedy.',
      width: 12,
    },
    [
      ...NODE_COLUMNS,
      REASON_COLUMN,
      { title: 'Missing', query: `group by (instance, node, reason) (${without})`, style: HIDDEN },
    ],
    [sortBy('node')],
  ).noValue('None');
}

export function fleet() {
  const stalls = 'On CPUs without slot events, stalled cycles stand in.';
  const deeper = 'A part of backend bound, on CPUs whose tree has a level 2.';
  return newDashboard('fleet', 'Fleet', 'Which workloads lose the most CPU time, and to what.')
    .withVariable(someNodes())
    .withPanel(overTime())
    .withPanel(ranking('frontend_bound', stalls))
    .withPanel(ranking('bad_speculation', 'CPUs without slot events do not count it.'))
    .withPanel(ranking('backend_bound', stalls))
    .withPanel(ranking('backend_bound/memory_bound', deeper))
    .withPanel(ranking('backend_bound/core_bound', deeper))
    .withPanel(contended())
    .withPanel(dram())
    .withPanel(missing());
}

import { alarm, figure, graph, lines, newDashboard } from './panels.js';
import { relabel, STEP, sumBy, withNode } from './promql.js';
import { HIDDEN, NODE_COLUMNS, REASON_COLUMN, sortBy, table, unit, width } from './tables.js';
import { NODES, someNodes } from './variables.js';

const vital = (name: string) => `pmu_exporter_${name}{${NODES}}`;

const count = (title: string, description: string, expr: string) =>
  alarm({ title, description, width: 4 }, 'none', expr, 1);

function absent() {
  const statuses = `group by (instance, metric, scope, reason) (${vital('metric_status')})`;
  return table(
    {
      title: 'Absent metrics',
      description:
        'What is not measured is absent, never zero. not_defined is normal: no CPU has every event. For the others, `pmu_exporter probe` on the node gives the remedy.',
      width: 24,
      height: 10,
    },
    [
      { title: 'Metric', field: 'metric' },
      { title: 'Scope', field: 'scope', style: [width(80)] },
      REASON_COLUMN,
      {
        title: 'Nodes',
        query: `count by (metric, scope, reason) (${statuses})`,
        style: [...unit('none', 0), width(80)],
      },
    ],
    [sortBy('metric'), sortBy('reason')],
  ).filterable(true);
}

function exporters() {
  const labels = 'instance, node, version, cpu_model, source, cgroup_method';
  return table(
    {
      title: 'Exporters',
      description:
        'The source is software on a node without a PMU. With the cgroup method perf, cgroups have only level 1, IPC and the software events.',
      width: 24,
      height: 10,
    },
    [
      ...NODE_COLUMNS,
      { title: 'CPU model', field: 'cpu_model' },
      { title: 'Source', field: 'source' },
      { title: 'Cgroup method', field: 'cgroup_method' },
      { title: 'Version', field: 'version' },
      { title: 'Up', query: `group by (${labels}) (${withNode(vital('info'))})`, style: HIDDEN },
    ],
    [sortBy('node')],
  ).filterable(true);
}

export function health() {
  const stamp = vital('snapshot_timestamp_seconds');
  const coverage = relabel(vital('coverage_ratio'), 'part', '$1', 'group', '(0|[a-z]+)');
  const ours = `on (job, instance) ${vital('info')}`;
  return newDashboard('health', 'Exporter health', 'What is measured, how well, and at what cost.')
    .withVariable(someNodes())
    .withPanel(
      figure(
        { title: 'Serving', description: 'Exporters that answered their last scrape.', width: 4 },
        'none',
        `count(${vital('info')})`,
      ),
    )
    .withPanel(
      count(
        'Down',
        'Targets of the job pmu-exporter that do not answer.',
        `sum(1 - up{job="pmu-exporter", ${NODES}})`,
      ),
    )
    .withPanel(
      count(
        'Stalled',
        'Exporters that answer, but have collected nothing for five minutes.',
        `sum(changes(${stamp}[5m]) == bool 0 and ${ours})`,
      ),
    )
    .withPanel(count('Paused', 'Exporters told to stop counting.', `sum(${vital('paused')})`))
    .withPanel(
      count(
        'Failed reloads',
        'Exporters that refused their new configuration, and keep the old one. The log has the cause.',
        `sum(1 - ${vital('config_last_reload_successful')})`,
      ),
    )
    .withPanel(
      figure(
        { title: 'Memory', description: 'The largest resident set of an exporter.', width: 4 },
        'bytes',
        `max(process_resident_memory_bytes and ${ours})`,
      ),
    )
    .withPanel(
      graph(
        {
          title: 'Coverage',
          description:
            'The part of the time that each group of events was counted, on the worst node. Groups take turns, so values under 100% are normal; the lower, the noisier over short ranges. Cgroups get less than nodes while the hook is over its budget.',
          width: 12,
        },
        'percentunit',
        lines(
          `min by (scope, part) (${relabel(coverage, 'part', '1 and up', 'part')})`,
          '{{scope}}, group {{part}}',
        ),
      ).axisSoftMax(1),
    )
    .withPanel(
      graph(
        {
          title: 'Overhead',
          description:
            "On the worst node: the CPU time of exporter and hook as a share of all CPUs, and the hook's share of the CPU where it costs most, which cgroups.budget limits.",
          width: 12,
        },
        'percentunit',
        lines(`max(${vital('overhead_ratio')})`, 'Exporter and hook'),
        lines(`max(${vital('hook_overhead_ratio')})`, 'Hook, worst CPU'),
      ),
    )
    .withPanel(absent())
    .withPanel(exporters())
    .withPanel(
      graph(
        {
          title: 'Cgroups',
          description:
            'Those over the limit are charged to an ancestor; raise cgroups.limit. Unnamed ones wait for the Kubernetes API, or are pause containers.',
          width: 8,
        },
        'short',
        lines(sumBy('state', vital('cgroups')), '{{state}}'),
      ),
    )
    .withPanel(
      graph(
        {
          title: 'Corrections',
          description:
            'How often readings had to be adjusted, as when children overflow their parent in the tree. Some are normal; many make the deep levels less exact.',
          width: 8,
        },
        'cps',
        lines(sumBy('kind', `rate(${vital('corrections_total')}[${STEP}])`), '{{kind}}'),
      ),
    )
    .withPanel(
      graph(
        {
          title: 'Slice',
          description:
            'How long each group of events counts at a time, on the worst node. It grows where changing groups is costly.',
          width: 8,
        },
        's',
        lines(`max(${vital('slice_seconds')})`, 'Longest'),
      ),
    );
}

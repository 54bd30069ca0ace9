import { HeatmapCellLayout } from '@grafana/grafana-foundation-sdk/common';
import * as heatmap from '@grafana/grafana-foundation-sdk/heatmap';
import { cause, members, metric } from './catalog.js';
import { deploys } from './deploys.js';
import { type Frame, fixedColor, framed, graph, lines, newDashboard } from './panels.js';
import { RANGE, STEP, sumBy } from './promql.js';
import * as queries from './queries.js';
import { rateGraph } from './rates.js';
import { CORE_TYPE, every, everyWorkload, selected } from './subjects.js';
import { bar, type Column, table, unit, WORKLOAD, workloadColumns } from './tables.js';
import * as variables from './variables.js';

const NODE = 'instance="$instance"';
const pods = [variables.NAMESPACE];
const overTime = selected({ pods, all: [NODE, CORE_TYPE] }, STEP);

function bandwidth() {
  return graph(
    {
      title: 'DRAM bandwidth',
      description:
        'Traffic of each socket of the node, whatever the workload. The dashed line is dram.peak_bytes_per_second from the configuration, a STREAM figure say. Most cloud guests cannot count DRAM traffic.',
      width: 16,
    },
    'Bps',
    lines(
      queries.dramBandwidth(STEP, 'socket, direction', `${NODE}, direction!="total"`),
      'Socket {{socket}} {{direction}}',
    ),
    lines(queries.dramBandwidth(STEP, 'socket', NODE), 'Socket {{socket}} total'),
    lines(`max(${queries.dramPeak(STEP, NODE)})`, 'Peak'),
  ).overrideByName('Peak', [
    fixedColor('red'),
    { id: 'custom.lineStyle', value: { fill: 'dash', dash: [10, 10] } },
  ]);
}

function utilisation() {
  const frame = {
    title: 'DRAM share of peak',
    description: `Reads and writes together, against the configured peak. Above 80%: ${cause('memory_bandwidth').fix}`,
    width: 8,
  };
  const shares = lines(queries.dramUtilisation(STEP, NODE), 'Socket {{socket}}');
  return graph(frame, 'percentunit', shares).axisSoftMax(1);
}

function signature() {
  const workloads = everyWorkload(RANGE, NODE, CORE_TYPE);
  const active = (query: string) => queries.ifActive(query, workloads, WORKLOAD);
  const column = (title: string, query: string): Column => ({
    title,
    query: active(query),
    style: unit('none', 2),
  });
  const { fix, evidence } = cause('false_sharing');
  const signs = members('coherence_events').filter((kind) =>
    evidence.includes(`coherence_events/${kind}`),
  );
  const kinds = signs.map((kind) => {
    const rates = queries.perThousand(workloads, 'coherence_events', [WORKLOAD], `kind="${kind}"`);
    return column(metric(`coherence_events/${kind}`).title, sumBy(WORKLOAD, rates));
  });
  return table(
    {
      title: 'False-sharing signature',
      description: `The node's workloads of over a tenth of a core, in events per 1,000 instructions. The signature is a low IPC with over 1 invalidation and nearly one for each snoop, or with loads of modified lines and memory-ordering clears. ${fix}`,
      width: 24,
    },
    [
      ...workloadColumns('instance'),
      {
        title: 'Contention',
        query: active(queries.contention(workloads, WORKLOAD)),
        style: [...unit('none', 2), ...bar('purple')],
      },
      column('Busy cores', sumBy(WORKLOAD, workloads('busy_seconds'))),
      column('IPC', queries.ipc(workloads, WORKLOAD)),
      ...kinds,
      column(
        metric('invalidations_per_snoop').title,
        queries.invalidationsPerSnoop(workloads, WORKLOAD),
      ),
    ],
  ).noValue('-');
}

function perCore(frame: Omit<Frame, 'width'>, valueUnit: string, expr: string) {
  return framed(new heatmap.PanelBuilder(), { ...frame, width: 8, height: 12 }, [
    lines(expr, '{{cpu}}'),
  ])
    .unit(valueUnit)
    .maxDataPoints(120)
    .calculate(false)
    .rowsFrame(new heatmap.RowsHeatmapOptionsBuilder().layout(HeatmapCellLayout.Unknown))
    .cellValues(new heatmap.CellValuesBuilder().unit(valueUnit))
    .yAxis(new heatmap.YAxisConfigBuilder().unit('none').axisLabel('CPU'))
    .color(
      new heatmap.HeatmapColorOptionsBuilder()
        .mode(heatmap.HeatmapColorMode.Scheme)
        .scheme('Oranges')
        .steps(64)
        .min(0),
    );
}

export function memory() {
  const cpus = every('cpu', STEP, NODE);
  return newDashboard('memory', 'Memory and coherence', "One node's DRAM, caches and TLBs.")
    .withVariable(variables.workload())
    .withVariable(variables.namespace())
    .withVariable(variables.oneNode({ pods }))
    .withVariable(variables.coreType({ pods, all: [NODE] }))
    .annotation(deploys())
    .withPanel(bandwidth())
    .withPanel(utilisation())
    .withPanel(rateGraph(overTime, 'cache_misses', 8))
    .withPanel(rateGraph(overTime, 'tlb_misses', 8))
    .withPanel(rateGraph(overTime, 'coherence_events', 8))
    .withPanel(signature())
    .withPanel(
      perCore(
        {
          title: 'Backend bound by CPU',
          description:
            'A row for each CPU, whatever ran on it. Stalled cycles stand in for slots where need be.',
        },
        'percentunit',
        queries.shareOf(cpus, 'backend_bound', 'cpu'),
      ),
    )
    .withPanel(
      perCore(
        {
          title: 'L2 MPKI by CPU',
          description: "Misses of the core's largest private cache, per 1,000 instructions.",
        },
        'short',
        queries.perThousand(cpus, 'cache_misses', ['cpu'], 'cache="l2"'),
      ),
    )
    .withPanel(
      perCore(
        {
          title: 'Contention by CPU',
          description:
            'Loads of modified lines, or else invalidations, or else fills from another CCX, per 1,000 instructions. CPUs that fight over a line light up together.',
        },
        'short',
        queries.contention(cpus, 'cpu'),
      ),
    );
}

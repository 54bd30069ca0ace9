import { categories } from './catalog.js';
import { deploys } from './deploys.js';
import { graph, lines, newDashboard } from './panels.js';
import { RANGE, relabel, STEP, sumBy } from './promql.js';
import { dominantPath, ipc, LEVEL_1, shares } from './queries.js';
import { rateGraph } from './rates.js';
import { CORE_TYPE, type Selection, selected } from './subjects.js';
import { cell, sortBy, table, texts, unit, width } from './tables.js';
import { iciclePanel, levelOneGraph, sunburstPanel } from './trees.js';
import * as variables from './variables.js';

const pods = [variables.NAMESPACE, 'pod=~"$pod"', 'container=~"$container"'];
const all = [variables.NODES];
const selection: Selection = {
  pods,
  all: [...all, CORE_TYPE],
  machines: ['cpu=~"$cpu"'],
  oneModel: true,
};
const overall = selected(selection, RANGE);
const overTime = selected(selection, STEP);

function advice() {
  const names = categories.map(({ id, title, color }) => ({ id, text: title, color }));
  // As a label, since Grafana 11 would not make room for the lines of a mapped value.
  const withFixes = [...new Set(categories.map(({ fix }) => fix))].reduce((path, fix) => {
    const ids = categories.filter((entry) => entry.fix === fix).map(({ id }) => id);
    return relabel(path, 'fix', fix, 'category', ids.join('|'));
  }, dominantPath(overall));
  return table(
    {
      title: 'What to try',
      description:
        'The largest bottleneck, then its largest part, and so on down. The last row is the dominant leaf, and has the most specific advice.',
      width: 13,
      height: 15,
    },
    [
      {
        title: 'Category',
        field: 'category',
        style: [texts(names), cell({ type: 'color-text' }), width(170)],
      },
      {
        title: 'Share',
        query: withFixes,
        style: [...unit('percentunit', 1), width(80)],
      },
      {
        title: 'Kind of fix',
        field: 'fix',
        // The option to wrap has moved in Grafana 12.2.
        style: [cell({ type: 'auto', wrapText: true }), { id: 'custom.wrapText', value: true }],
      },
    ],
    [sortBy('level')],
  );
}

export function topdown() {
  const reading =
    'Where the pipeline slots of the time range went. Only retiring is useful work. CPUs without slot events show stalled cycles.';
  return newDashboard('topdown', 'Top-down', 'Why a node, CPU, workload or pod is slow.')
    .withVariable(variables.workload())
    .withVariable(variables.namespace())
    .withVariable(variables.partOfWorkload('pod', 'Pod'))
    .withVariable(variables.partOfWorkload('container', 'Container'))
    .withVariable(variables.someNodes({ pods }))
    .withVariable(variables.cpuModel({ pods, all }))
    .withVariable(variables.coreType({ pods, all, oneModel: true }))
    .withVariable(variables.cpus(...all, CORE_TYPE))
    .annotation(deploys())
    .withPanel(
      sunburstPanel(
        {
          title: 'Sunburst',
          description: `${reading} Each ring splits the one inside it. Click a slice to zoom.`,
          width: 11,
          height: 15,
        },
        shares(overall),
      ),
    )
    .withPanel(advice())
    .withPanel(
      iciclePanel(
        {
          title: 'Icicle',
          description: `${reading} Each row splits the one above it. A "sample" is one per cent, and the colours mean nothing.`,
          width: 24,
          height: 7,
        },
        shares(overall),
      ),
    )
    .withPanel(
      levelOneGraph(
        {
          title: 'Level 1 over time',
          description: 'A step at a deploy comes from the code; a slow drift, from data or load.',
          width: 12,
        },
        shares(overTime, { only: [LEVEL_1] }),
      ),
    )
    .withPanel(
      graph(
        {
          title: 'IPC',
          description: 'Instructions per cycle. For the same work, higher is faster.',
          width: 6,
        },
        'short',
        lines(ipc(overTime), 'IPC'),
      ),
    )
    .withPanel(
      graph(
        {
          title: 'Busy cores',
          description: 'CPU time per second. The shares of nearly idle work say little.',
          width: 6,
        },
        'short',
        lines(sumBy('', overTime('busy_seconds')), 'Cores'),
      ),
    )
    .withPanel(rateGraph(overTime, 'cache_misses', 8))
    .withPanel(rateGraph(overTime, 'tlb_misses', 8))
    .withPanel(rateGraph(overTime, 'branch_misses', 8));
}

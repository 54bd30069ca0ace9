import {
  CustomVariableBuilder,
  MappingType,
  SpecialValueMatch,
  type ValueMapping,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { categories, category, type Metric, metric, metricsOf, parentOf } from './catalog.js';
import { afterRevision, beforeRevision, deploys } from './deploys.js';
import { graph, lines, newDashboard } from './panels.js';
import { firstOf, RANGE, relabel, STEP, sumBy, union, withLabels } from './promql.js';
import { invalidationsPerSnoop, ipc, LEVEL_1, ownIpc, perThousandById, shares } from './queries.js';
import { RATE_FAMILIES, rateGraph } from './rates.js';
import { CORE_TYPE, type Subject, selected } from './subjects.js';
import {
  calculate,
  cell,
  mappings,
  sortBy,
  table,
  texts,
  toNumbers,
  unit,
  valueField,
  width,
} from './tables.js';
import { levelOne, levelOneGraph, sunburstPanel } from './trees.js';
import * as variables from './variables.js';

const pods = [variables.NAMESPACE, 'container=~"$container"'];
const all = [variables.NODES];
const likeCpus = { all: [...all, CORE_TYPE], oneModel: true };
const before = selected(
  { ...likeCpus, pods: [...pods, 'revision="$before"'], offset: '$shift' },
  RANGE,
);
const after = selected({ ...likeCpus, pods: [...pods, 'revision="$after"'] }, RANGE);
const overTime = selected({ ...likeCpus, pods }, STEP);

const ownShares = (subject: Subject, ...only: string[]) =>
  shares(subject, { withoutSmt: true, only });

function shift() {
  // Prometheus refuses an offset of zero.
  const none = { text: 'none', value: '1ms' };
  const spans = ['15m', '30m', '1h', '2h', '3h', '6h', '12h', '1d', '2d', '7d'];
  return new CustomVariableBuilder('shift')
    .label('Before is earlier by')
    .description('Compares two time ranges: the one shown, and one as long but this much earlier.')
    .values([`${none.text} : ${none.value}`, ...spans].join(','))
    .options([none, ...spans.map((span) => ({ text: span, value: span }))])
    .current(none);
}

const OWN_IPC = { ...metric('instructions'), id: 'own_ipc', title: 'IPC without SMT contention' };
const pathTitle = (id: string): string =>
  (parentOf(id) && `${pathTitle(parentOf(id))} / `) + category(id).title;
const ROWS: Metric[] = [
  ...categories.map((entry) =>
    entry.id.includes('/') ? { ...entry, title: pathTitle(entry.id) } : entry,
  ),
  metric('instructions'),
  OWN_IPC,
  ...RATE_FAMILIES.flatMap(metricsOf),
  metric('invalidations_per_snoop'),
];

/**
 * A change counts from this part of the old value plus the row's `floor`, which keeps the noise of
 * small values uncoloured.
 */
const NOTABLE = 0.02;

/** A series for each row, with the labels that the verdict is calculated from. */
function figures(subject: Subject) {
  const nodes = relabel(ownShares(subject), 'metric', '$1', 'category', '(.+)');
  const series = union(
    withLabels(`100 * ${sumBy('metric', nodes)}`, { section: '2', unit: '%', floor: '15' }),
    withLabels(
      firstOf(
        relabel(ownIpc(subject), 'metric', OWN_IPC.id),
        relabel(ipc(subject), 'metric', 'instructions'),
      ),
      { section: '1', unit: 'instructions per cycle', floor: '0' },
    ),
    withLabels(union(...RATE_FAMILIES.map((id) => perThousandById(subject, id))), {
      section: '3',
      unit: 'per 1,000 instructions',
      floor: '3',
    }),
    withLabels(invalidationsPerSnoop(subject), {
      metric: 'invalidations_per_snoop',
      section: '3',
      unit: 'ratio',
      floor: '5',
    }),
  );
  const signed = (result: string, better: Metric['better'], sign: string) => {
    const ids = ROWS.filter((row) => row.better === better).map(({ id }) => id);
    return relabel(result, 'sign', sign, 'metric', ids.join('|'));
  };
  const deepLast = relabel(
    series,
    'section',
    '4',
    'metric',
    `(${levelOne.map(({ id }) => id).join('|')})/.+`,
  );
  return signed(signed(relabel(deepLast, 'sign', '-1'), 'higher', '1'), 'neither', '0');
}

function changes() {
  const verdict = (from: number | null, to: number | null, text: string, color: string) =>
    ({ type: MappingType.RangeToText, options: { from, to, result: { text, color } } }) as const;
  const unknown: ValueMapping = {
    type: MappingType.SpecialValue,
    options: { match: SpecialValueMatch.NullAndNan, result: { text: '-', color: 'transparent' } },
  };
  const number = [...unit('none', 2), width(100), mappings(unknown)];
  const [first, second] = [valueField(0, 2), valueField(1, 2)];
  return table(
    {
      title: 'Changes',
      description:
        'Shares leave SMT contention out, so that a neighbour does not move them. They add up to 100, so when one bottleneck shrinks the others grow: judge the whole by retiring and IPC. Small changes get no verdict. The deeper levels of the tree come last.',
      width: 24,
      height: 20,
    },
    [
      {
        title: 'Metric',
        field: 'metric',
        style: [texts(ROWS.map(({ id, title }) => ({ id, text: title })))],
      },
      { title: 'Unit', field: 'unit', style: [width(190)] },
      { title: 'Before', query: figures(before), style: number },
      { title: 'After', query: figures(after), style: number },
      { title: 'Change', field: 'change', style: number },
      {
        title: 'Verdict',
        field: 'verdict',
        style: [
          width(100),
          cell({ type: 'color-background', mode: 'basic' }),
          mappings(
            unknown,
            verdict(NOTABLE, null, 'better', 'green'),
            verdict(null, -NOTABLE, 'worse', 'red'),
            verdict(-NOTABLE, NOTABLE, '-', 'transparent'),
          ),
        ],
      },
    ],
    [
      sortBy('metric'),
      sortBy('section'),
      toNumbers('sign', 'floor'),
      calculate('change', second, '-', first),
      calculate('gain', 'change', '*', 'sign'),
      calculate('scale', first, '+', 'floor'),
      calculate('verdict', 'gain', '/', 'scale'),
    ],
  );
}

export function compare() {
  const side = (title: string, description: string, subject: Subject) =>
    sunburstPanel({ title, description, width: 12, height: 15 }, ownShares(subject));
  return newDashboard(
    'compare',
    'Before and after',
    'What a deploy changed: two revisions of a workload, or two time ranges, on one CPU model.',
  )
    .time({ from: 'now-6h', to: 'now' })
    .withVariable(variables.workload())
    .withVariable(variables.namespace())
    .withVariable(variables.partOfWorkload('container', 'Container'))
    .withVariable(shift())
    .withVariable(afterRevision())
    .withVariable(beforeRevision('$shift'))
    .withVariable(variables.someNodes({ pods }))
    .withVariable(variables.cpuModel({ pods, all }))
    .withVariable(variables.coreType({ pods, all, oneModel: true }))
    .annotation(deploys())
    .withPanel(
      side(
        'Before $before',
        'The earlier revision, which must have run in the time range. Where there are no revisions, show a range after the change and set "Before is earlier by".',
        before,
      ),
    )
    .withPanel(side('After $after', 'The later revision, or the time range shown.', after))
    .withPanel(changes())
    .withPanel(
      levelOneGraph(
        {
          title: 'Level 1 over time',
          description: 'All revisions together, without SMT contention. Marks are deploys.',
          width: 12,
        },
        ownShares(overTime, LEVEL_1),
      ),
    )
    .withPanel(
      graph(
        {
          title: 'IPC by revision',
          description:
            'Instructions per cycle. A revision that needs fewer instructions for its work can be faster at a lower IPC.',
          width: 12,
        },
        'short',
        lines(ipc(overTime, 'revision'), 'IPC {{revision}}'),
      ),
    )
    .withPanel(rateGraph(overTime, 'cache_misses', 6))
    .withPanel(rateGraph(overTime, 'tlb_misses', 6))
    .withPanel(rateGraph(overTime, 'branch_misses', 6))
    .withPanel(rateGraph(overTime, 'coherence_events', 6));
}

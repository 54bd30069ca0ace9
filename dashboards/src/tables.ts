/** Tables: instant queries merged on their labels, and the columns that several of them have. */
import type {
  DataTransformerConfig,
  DynamicConfigValue,
  ValueMapping,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { MappingType } from '@grafana/grafana-foundation-sdk/dashboard';
import { PanelBuilder } from '@grafana/grafana-foundation-sdk/table';
import { reasons } from './catalog.js';
import { drillDown, type Frame, fixedColor, framed, refId, rows } from './panels.js';

/** A column shows the result of `query`, or else the label or calculated field `field`. */
export type Column = { title: string; style?: DynamicConfigValue[] } & (
  | { query: string }
  | { field: string }
);

export const unit = (value: string, decimals: number) => [
  { id: 'unit', value },
  { id: 'decimals', value: decimals },
];
export const width = (value: number) => ({ id: 'custom.width', value });
export const cell = (value: object) => ({ id: 'custom.cellOptions', value });
export const mappings = (...value: ValueMapping[]) => ({ id: 'mappings', value });

export const bar = (color: string) => [
  cell({ type: 'gauge', mode: 'basic', valueDisplayMode: 'text' }),
  fixedColor(color),
  { id: 'min', value: 0 },
  { id: 'fieldMinMax', value: true },
];

export function texts(entries: { id: string; text: string; color?: string }[]) {
  const options = Object.fromEntries(entries.map(({ id, ...result }) => [id, result]));
  return mappings({ type: MappingType.ValueToText, options });
}

export const sortBy = (field: string, desc = false) => ({
  id: 'sortBy',
  options: { sort: [{ field, desc }] },
});

export const toNumbers = (...fields: string[]) => ({
  id: 'convertFieldType',
  options: {
    conversions: fields.map((targetField) => ({ targetField, destinationType: 'number' })),
  },
});

export const calculate = (alias: string, left: string, operator: string, right: string) => ({
  id: 'calculateField',
  options: { mode: 'binary', alias, binary: { left, operator, right } },
});

export const MERGE = { id: 'merge', options: {} };

/** The name that Grafana gives to a query's values. */
export const valueField = (index: number, queries: number) =>
  queries > 1 ? `Value #${refId(index)}` : 'Value';

/** Without `steps`, rows are sorted by the first query, largest first. */
export function table(frame: Frame, columns: Column[], steps?: DataTransformerConfig[]) {
  const queries = columns.flatMap((column) => ('query' in column ? [column.query] : []));
  const fieldOf = (column: Column) =>
    'field' in column ? column.field : valueField(queries.indexOf(column.query), queries.length);
  const names = columns.map(fieldOf);
  const indexByName = Object.fromEntries(names.map((name, index) => [name, index]));
  const panel = framed(new PanelBuilder(), frame, queries.map(rows))
    .minWidth(90)
    .transformations([
      MERGE,
      ...(steps ?? [sortBy(valueField(0, queries.length), true)]),
      { id: 'filterFieldsByName', options: { include: { names } } },
      { id: 'organize', options: { indexByName } },
    ]);
  for (const column of columns) {
    const title = { id: 'displayName', value: column.title };
    panel.overrideByName(fieldOf(column), [...(column.style ?? []), title]);
  }
  return panel;
}

const links = (...value: object[]) => ({ id: 'links', value });

/** The option has another name from Grafana 12.2 on. */
export const HIDDEN = [
  { id: 'custom.hidden', value: true },
  { id: 'custom.hideFrom.viz', value: true },
];

export const WORKLOAD = 'namespace, workload';

/** `kept` are variables that the links pass on. */
export function workloadColumns(...kept: string[]): Column[] {
  const variables = ['workload', 'namespace'];
  const targets = links(
    drillDown('Top-down', 'topdown', variables, ...kept),
    drillDown('Before and after', 'compare', variables, ...kept),
    drillDown('Memory and coherence', 'memory', variables, ...kept),
  );
  return [
    {
      title: 'Workload',
      field: 'workload',
      style: [targets, { id: 'custom.minWidth', value: 230 }],
    },
    { title: 'Namespace', field: 'namespace', style: [width(130)] },
  ];
}

export const NODE_COLUMNS: Column[] = [
  {
    title: 'Node',
    field: 'node',
    style: [
      links(
        drillDown('Top-down', 'topdown', ['instance']),
        drillDown('Memory and coherence', 'memory', ['instance']),
        drillDown('Exporter health', 'health', ['instance']),
      ),
    ],
  },
  { title: 'Instance', field: 'instance', style: HIDDEN },
];

export const REASON_COLUMN: Column = {
  title: 'Reason',
  field: 'reason',
  style: [texts(reasons.map(({ name, meaning }) => ({ id: name, text: `${name}: ${meaning}` })))],
};

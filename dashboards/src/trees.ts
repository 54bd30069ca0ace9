/** The panels that show a top-down tree or its level 1. */
import { PanelBuilder } from '@grafana/grafana-foundation-sdk/dashboard';
import { categories } from './catalog.js';
import { type Frame, framed, graph, lines, query, rows, stacked, titled } from './panels.js';
import { relabel, sumBy, union, withLabels } from './promql.js';
import { unexplained } from './queries.js';
import { type Legend, sunburst } from './sunburst.js';
import { calculate, MERGE, sortBy, toNumbers, valueField } from './tables.js';

export function sunburstPanel(frame: Frame, nodes: string) {
  const legend: Legend = Object.fromEntries(
    categories.map(({ id, title, color }) => [id, { title, color }]),
  );
  const description = `${frame.description} Needs the Business Charts plugin.`;
  return (
    framed(new PanelBuilder(), { ...frame, description }, [query(nodes).instant()])
      .type('volkovlabs-echarts-panel')
      // Below 6, a migration would rewrite the script.
      .pluginVersion('7.2.2')
      .unit('percentunit')
      .options({
        editorMode: 'code',
        getOption: `${sunburst}\nreturn sunburst(context, ${JSON.stringify(legend)});`,
        renderer: 'canvas',
        map: 'none',
        themeEditor: { name: 'default', config: '{}' },
        editor: { format: 'auto' },
      })
  );
}

/**
 * The stock flame graph, which wants rows depth first under one root, with the fields `label`,
 * `level`, `value` and `self`. Sorting by path gives that order.
 */
export function iciclePanel(frame: Frame, nodes: string) {
  const root = withLabels(`group(${nodes})`, { level: '0', label: 'all' });
  const all = union(relabel(nodes, 'label', '$1', 'category', '(?:.*/)?(.+)'), root);
  const byPath = (labels: string, series: string) =>
    rows(sumBy(labels, relabel(series, 'path', 'all/$1', 'category', '(.*)')));
  return framed(new PanelBuilder(), frame, [
    byPath('path, level, label', all),
    byPath('path', unexplained(nodes)),
  ])
    .type('flamegraph')
    .unit('short')
    .options({ showFlameGraphOnly: true })
    .transformations([
      MERGE,
      sortBy('path'),
      toNumbers('level'),
      calculate('value', valueField(0, 2), '*', '100'),
      calculate('self', valueField(1, 2), '*', '100'),
    ]);
}

export const levelOne = categories.filter(({ id }) => !id.includes('/'));

export const levelOneGraph = (frame: Frame, nodes: string) =>
  titled(stacked(graph(frame, 'percentunit', lines(nodes, '{{category}}'))), levelOne).axisSoftMax(
    1,
  );

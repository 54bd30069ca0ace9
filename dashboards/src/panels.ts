/** The kinds of panel, and what all dashboards share. */
import * as common from '@grafana/grafana-foundation-sdk/common';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import * as prometheus from '@grafana/grafana-foundation-sdk/prometheus';
import * as stat from '@grafana/grafana-foundation-sdk/stat';
import * as timeseries from '@grafana/grafana-foundation-sdk/timeseries';

export const DATASOURCE = { type: 'prometheus', uid: '${datasource}' };
const TAG = 'pmu-exporter';

export type Name = 'fleet' | 'topdown' | 'compare' | 'memory' | 'health';
const uidOf = (name: Name) => `pmu-exporter-${name}`;

export function newDashboard(name: Name, title: string, description: string) {
  return new dashboard.DashboardBuilder(`PMU / ${title}`)
    .uid(uidOf(name))
    .description(description)
    .tags([TAG])
    .time({ from: 'now-1h', to: 'now' })
    .tooltip(dashboard.DashboardCursorSync.Crosshair)
    .withVariable(
      new dashboard.DatasourceVariableBuilder('datasource').label('Data source').type('prometheus'),
    )
    .link(
      new dashboard.DashboardLinkBuilder('Dashboards')
        .type(dashboard.DashboardLinkType.Dashboards)
        .tags([TAG])
        .includeVars(true)
        .keepTime(true),
    );
}

/** A link from a table's row, which sets each of `variables` to the column of that name. */
export function drillDown(title: string, to: Name, variables: string[], ...kept: string[]) {
  const parameters = [
    '${__url_time_range}',
    ...['datasource', ...kept].map((name) => `\${${name}:queryparam}`),
    ...variables.map((name) => `var-${name}=\${__data.fields.${name}:percentencode}`),
  ];
  return { title, url: `/d/${uidOf(to)}?${parameters.join('&')}` };
}

/** What every panel has. Sizes are in Grafana's grid, which is 24 wide. */
export interface Frame {
  title: string;
  description: string;
  width: number;
  height?: number;
}

interface Framable {
  title(title: string): this;
  description(description: string): this;
  datasource(datasource: common.DataSourceRef): this;
  span(width: number): this;
  height(height: number): this;
  targets(targets: prometheus.DataqueryBuilder[]): this;
}

export const refId = (index: number) => String.fromCharCode('A'.charCodeAt(0) + index);

export function framed<Panel extends Framable>(
  panel: Panel,
  frame: Frame,
  queries: prometheus.DataqueryBuilder[],
) {
  return panel
    .title(frame.title)
    .description(frame.description)
    .datasource(DATASOURCE)
    .span(frame.width)
    .height(frame.height ?? 8)
    .targets(queries.map((target, index) => target.refId(refId(index))));
}

export const query = (expr: string) =>
  new prometheus.DataqueryBuilder().datasource(DATASOURCE).expr(expr);
export const rows = (expr: string) =>
  query(expr).instant().format(prometheus.PromQueryFormat.Table);
export const lines = (expr: string, legend: string) => query(expr).range().legendFormat(legend);

export const fixedColor = (fixedColor: string) => ({
  id: 'color',
  value: { mode: dashboard.FieldColorModeId.Fixed, fixedColor },
});

export function graph(frame: Frame, unit: string, ...queries: prometheus.DataqueryBuilder[]) {
  return framed(new timeseries.PanelBuilder(), frame, queries)
    .unit(unit)
    .min(0)
    .colorScheme(new dashboard.FieldColorBuilder().mode(dashboard.FieldColorModeId.PaletteClassic))
    .showPoints(common.VisibilityMode.Never)
    .tooltip(
      new common.VizTooltipOptionsBuilder()
        .mode(common.TooltipDisplayMode.Multi)
        .sort(common.SortOrder.Descending),
    )
    .legend(
      new common.VizLegendOptionsBuilder()
        .showLegend(true)
        .displayMode(common.LegendDisplayMode.List)
        .placement(common.LegendPlacement.Bottom),
    );
}

export const stacked = (panel: timeseries.PanelBuilder) =>
  panel
    .stacking(new common.StackingConfigBuilder().mode(common.StackingMode.Normal))
    .fillOpacity(70);

/** Gives the series whose legend is an entry's id that entry's title, and its colour if any. */
export function titled(
  panel: timeseries.PanelBuilder,
  entries: { id: string; title: string; color?: string }[],
) {
  for (const { id, title, color } of entries) {
    const name = { id: 'displayName', value: title };
    panel.overrideByName(id, color ? [fixedColor(color), name] : [name]);
  }
  return panel;
}

export function figure(frame: Frame, unit: string, expr: string) {
  return framed(new stat.PanelBuilder(), { height: 4, ...frame }, [query(expr).instant()])
    .unit(unit)
    .graphMode(common.BigValueGraphMode.None)
    .colorMode(common.BigValueColorMode.None)
    .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(['lastNotNull']));
}

/** A figure that turns red from `limit` up. */
export const alarm = (frame: Frame, unit: string, expr: string, limit: number) =>
  figure(frame, unit, expr)
    .colorMode(common.BigValueColorMode.Value)
    .thresholds(
      new dashboard.ThresholdsConfigBuilder().mode(dashboard.ThresholdsMode.Absolute).steps([
        { value: null, color: 'green' },
        { value: limit, color: 'red' },
      ]),
    );

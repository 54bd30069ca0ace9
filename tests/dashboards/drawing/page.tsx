/** Runs in Chromium: draws panels with ECharts and Grafana's components, and says what they show. */
import {
  type DataFrame,
  dateTime,
  formattedValueToString,
  getFieldDisplayName,
  ThemeContext,
} from '@grafana/data';
import { checkFields, FlameGraph } from '@grafana/flamegraph';
import { interpolateQueryExpr } from '@grafana/prometheus';
import { LegendDisplayMode, Table, TimeSeries } from '@grafana/ui';
import * as echarts from 'echarts';
import type { ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import 'uplot/dist/uPlot.min.css';
import { framesOf, type Panel, theme } from './frames';

export interface Scene {
  caption: string;
  panels: Panel[];
}

type Drawer = (box: HTMLElement, frames: DataFrame[], panel: Panel) => unknown;

const [COLUMN, ROW, HEADING] = [50, 38, 32];

function mount(box: HTMLElement, content: ReactNode) {
  const themed = <ThemeContext.Provider value={theme}>{content}</ThemeContext.Provider>;
  flushSync(() => createRoot(box).render(themed));
}

const sizeOf = (box: HTMLElement) => ({ width: box.clientWidth, height: box.clientHeight });

interface Slice {
  name: string;
  getId(): string;
  getLayout(): { startAngle: number; endAngle: number } | undefined;
  children: Slice[];
}

/** Runs the script as Business Charts does. Returns each slice's label, and its start and end. */
const sunburst: Drawer = (box, series, panel) => {
  const chart = echarts.init(box);
  const context = { panel: { data: { series }, chart }, grafana: { theme }, echarts };
  chart.setOption({
    ...new Function('context', panel.options.getOption)(context),
    animation: false,
  });
  const turns = (angle = Number.NaN) => (angle + Math.PI / 2) / (2 * Math.PI);
  const below = (slice?: Slice): [string, object][] =>
    (slice?.children ?? []).flatMap((child) => {
      const { startAngle, endAngle } = child.getLayout() ?? {};
      const drawn = { label: child.name, start: turns(startAngle), end: turns(endAngle) };
      return [[child.getId(), drawn], ...below(child)];
    });
  // biome-ignore lint/complexity/useLiteralKeys: the layout is private, and only brackets reach it.
  return Object.fromEntries(below(chart['getModel']().getSeriesByIndex(0)?.getData().tree.root));
};

const icicle: Drawer = (box, [frame], panel) => {
  if (!frame?.length) return [];
  if (checkFields(frame)) throw new Error(JSON.stringify(checkFields(frame)));
  const { showFlameGraphOnly } = panel.options;
  mount(box, <FlameGraph data={frame} getTheme={() => theme} {...{ showFlameGraphOnly }} />);
  const columns = ['label', 'level', 'value', 'self'].map(
    (name) => frame.fields.find((field) => field.name === name)?.values ?? [],
  );
  return columns[0].map((_, row) => columns.map((values) => values[row]));
};

/** Returns each row's cells by column: their text, and the name of any colour of their own. */
const table: Drawer = (box, [frame], { fieldConfig }) => {
  if (!frame?.length) return [];
  mount(box, <Table data={frame} fieldConfig={fieldConfig} {...sizeOf(box)} />);
  const shown = frame.fields.filter((field) => !field.config.custom?.hidden);
  return Array.from({ length: frame.length }, (_, row) =>
    Object.fromEntries(
      shown.map((field) => {
        const cell = field.display?.(field.values[row]) ?? { text: '' };
        const color = ['green', 'red'].find(
          (name) => 'color' in cell && theme.visualization.getColorByName(name) === cell.color,
        );
        const text = formattedValueToString(cell);
        const painted = field.config.custom?.cellOptions?.type === 'color-background';
        return [getFieldDisplayName(field, frame), painted && color ? `${text} (${color})` : text];
      }),
    ),
  );
};

/** Returns each line's fixed colour by its name. */
const graph: Drawer = (box, all) => {
  const frames = all.filter((frame) => frame.length > 0);
  if (frames.length === 0) return {};
  const times = frames.flatMap((frame) => frame.fields[0].values);
  const [from, to] = [dateTime(Math.min(...times)), dateTime(Math.max(...times))];
  const legend = { showLegend: true, displayMode: LegendDisplayMode.List, calcs: [] };
  mount(
    box,
    <TimeSeries
      {...sizeOf(box)}
      frames={frames}
      timeRange={{ from, to, raw: { from, to } }}
      timeZone="utc"
      legend={{ ...legend, placement: 'bottom' }}
    />,
  );
  return Object.fromEntries(
    frames.map((frame) => {
      const line = frame.fields[1];
      return [getFieldDisplayName(line, frame, frames), line.config.color?.fixedColor ?? null];
    }),
  );
};

const DRAWERS: Record<string, Drawer> = {
  'volkovlabs-echarts-panel': sunburst,
  flamegraph: icicle,
  table,
  timeseries: graph,
};

function addBox(parent: HTMLElement, style: string, text = '') {
  const box = parent.appendChild(document.createElement('div'));
  box.style.cssText = style;
  box.textContent = text;
  return box;
}

/** Lays the panels out by their places in the grid, and returns what each shows, by title. */
async function draw({ caption, panels }: Scene) {
  const { colors } = theme;
  const top = Math.min(...panels.map(({ gridPos }) => gridPos.y));
  const bottom = Math.max(...panels.map(({ gridPos }) => gridPos.y + gridPos.h));
  document.body.replaceChildren();
  document.body.style.cssText = `margin: 0; font: 14px sans-serif; color: ${colors.text.primary};
    background: ${colors.background.canvas}; width: ${24 * COLUMN}px`;
  addBox(document.body, `padding: 8px; color: ${colors.warning.text}`, caption);
  const grid = addBox(document.body, `position: relative; height: ${(bottom - top) * ROW}px`);
  const shown: Record<string, unknown> = {};
  for (const panel of panels) {
    const { x, y, w, h } = panel.gridPos;
    const frame = addBox(
      grid,
      `position: absolute; left: ${x * COLUMN + 4}px; top: ${(y - top) * ROW}px; overflow: hidden;
      width: ${w * COLUMN - 8}px; background: ${colors.background.primary}`,
    );
    addBox(frame, `line-height: ${HEADING}px; padding: 0 8px; font-weight: bold`, panel.title);
    const box = addBox(frame, `height: ${h * ROW - HEADING - 16}px; margin: 0 8px 8px`);
    shown[panel.title] = DRAWERS[panel.type](box, await framesOf(panel), panel);
  }
  return shown;
}

function escaped(values: string[], multi: boolean) {
  const variable = { multi } as Parameters<typeof interpolateQueryExpr>[1];
  return interpolateQueryExpr(multi ? values : values[0], variable);
}

Object.assign(window, { draw, escaped });

/** From Prometheus's answers to the frames that a panel gets, with Grafana's own code. */
import {
  applyFieldOverrides,
  createTheme,
  type DataFrame,
  type DataQueryRequest,
  type DataTransformerConfig,
  FieldConfigOptionsRegistry,
  type FieldConfigSource,
  FieldType,
  renderLegendFormat,
  standardTransformers,
  standardTransformersRegistry,
  transformDataFrame,
} from '@grafana/data';
import { type PromQuery, transformV2 } from '@grafana/prometheus';
import { lastValueFrom } from 'rxjs';

type Sample = [number, string];

export interface Panel {
  type: string;
  title: string;
  gridPos: { x: number; y: number; w: number; h: number };
  targets: PromQuery[];
  transformations?: DataTransformerConfig[];
  fieldConfig?: FieldConfigSource;
  options: { getOption: string; showFlameGraphOnly?: boolean };
  /** Prometheus's result for each target. */
  results: { metric: Record<string, string>; value?: Sample; values?: Sample[] }[][];
}

export const theme = createTheme({ colors: { mode: 'dark' } });
const nothing = () => null;

standardTransformersRegistry.setInit(() =>
  [...new Set(Object.values(standardTransformers))].map((transformation) => ({
    id: transformation.id,
    name: transformation.name,
    transformation,
    editor: nothing,
    imageDark: '',
    imageLight: '',
  })),
);

/** What Grafana's server does: a frame for each series, and one without fields for none. */
function served({ targets, results }: Panel): DataFrame[] {
  return targets.flatMap(({ refId, legendFormat }, index): DataFrame[] => {
    if (results[index].length === 0) return [{ refId, fields: [], length: 0 }];
    return results[index].map(({ metric, value, values }) => {
      const samples = values ?? (value ? [value] : []);
      const config = legendFormat
        ? { displayNameFromDS: renderLegendFormat(legendFormat, metric) }
        : {};
      const times = samples.map(([seconds]) => 1000 * seconds);
      const numbers = samples.map(([, text]) => Number(text));
      const fields = [
        { name: 'Time', type: FieldType.time, config: {}, values: times },
        { name: 'Value', type: FieldType.number, config, labels: metric, values: numbers },
      ];
      return { refId, fields, length: samples.length };
    });
  });
}

/** The server and its panels register the options. Here each that is used passes unchanged. */
function optionsOf({ defaults, overrides }: FieldConfigSource) {
  const ids = new Set([
    ...Object.keys(defaults).filter((id) => id !== 'custom'),
    ...Object.keys(defaults.custom ?? {}).map((id) => `custom.${id}`),
    ...overrides.flatMap(({ properties }) => properties.map(({ id }) => id)),
  ]);
  return new FieldConfigOptionsRegistry(() =>
    [...ids].map((id) => ({
      id,
      name: id,
      path: id.replace('custom.', ''),
      isCustom: id.startsWith('custom.'),
      editor: nothing,
      override: nothing,
      process: (value: unknown) => value,
      shouldApply: (field) => field.type !== FieldType.time,
    })),
  );
}

export async function framesOf(panel: Panel) {
  const request = { targets: panel.targets } as DataQueryRequest<PromQuery>;
  const { data } = transformV2({ data: served(panel) }, request, {});
  const fieldConfig = panel.fieldConfig ?? { defaults: {}, overrides: [] };
  return applyFieldOverrides({
    data: await lastValueFrom(transformDataFrame(panel.transformations ?? [], data)),
    fieldConfig,
    fieldConfigRegistry: optionsOf(fieldConfig),
    replaceVariables: (text) => text,
    theme,
  });
}

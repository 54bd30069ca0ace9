/**
 * The script of the Business Charts panel. The dashboards hold this function's compiled text, so it
 * may use nothing from outside itself.
 */

interface Field {
  type: string;
  labels?: Record<string, string>;
  values: number[];
}

interface Context {
  panel: { data: { series: { fields: Field[] }[] } };
  grafana: { theme: { colors: { text: { primary: string }; background: { primary: string } } } };
}

/** The known categories, in the order in which they are drawn. */
export type Legend = Record<string, { title: string; color: string }>;

export function sunburst(context: Context, legend: Legend) {
  const { text, background } = context.grafana.theme.colors;
  const shares = new Map<string, number>();
  for (const field of context.panel.data.series.flatMap((frame) => frame.fields)) {
    const [path, share] = [field.labels?.category, field.values[0]];
    if (field.type === 'number' && path && share && share > 0) shares.set(path, share);
  }
  const caption = (words: string) => ({
    text: words,
    left: 'center',
    top: 'middle',
    textStyle: { color: text.primary, fontSize: 12, fontWeight: 'normal' },
  });
  if (shares.size === 0) return { title: caption('No top-down data for this selection') };

  const order = [...new Set([...Object.keys(legend), ...shares.keys()])];
  const grey = '#999999';
  const paled = (color: string, depth: number) => {
    const channels = [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16));
    const mixed = channels.map((value) => Math.round(value + (255 - value) * (0.2 + 0.15 * depth)));
    return `rgb(${mixed.join()})`;
  };
  const percent = (share: number) => `${(100 * share).toFixed(1)}%`;

  /** Children that overflow their parent would sweep over its neighbours, so they are scaled. */
  function slices(parent: string, room: number, depth: number): object[] {
    const paths = order.filter(
      (path) => shares.has(path) && path.split('/').slice(0, -1).join('/') === parent,
    );
    const total = paths.reduce((sum, path) => sum + (shares.get(path) ?? 0), 0);
    const scale = room / Math.max(total, shares.get(parent) ?? 1);
    return paths.map((path) => {
      const share = shares.get(path) ?? 0;
      const title = legend[path]?.title ?? path.slice(path.lastIndexOf('/') + 1);
      const color = legend[path.split('/')[0] ?? '']?.color ?? grey;
      return {
        id: path,
        name: `${title}\n${percent(share)}`,
        value: share * scale,
        itemStyle: { color: paled(color, depth) },
        label: { rotate: share * scale > 0.12 ? 0 : 'radial' },
        children: slices(path, share * scale, depth + 1),
      };
    });
  }

  const data = slices('', 1, 0);
  const stalls = [...shares].filter(([path]) => /^\w+_stalls$/.test(path));
  const running = 1 - stalls.reduce((sum, [, share]) => sum + share, 0);
  if (stalls.length > 0 && running > 0) {
    const itemStyle = { color: paled(grey, 2) };
    data.push({
      id: 'other',
      name: `Other cycles\n${percent(running)}`,
      value: running,
      itemStyle,
      label: { rotate: 0 },
    });
  }
  return {
    backgroundColor: 'transparent',
    title: caption(stalls.length > 0 ? 'Cycles' : 'Slots'),
    tooltip: { renderMode: 'richText', formatter: '{b}' },
    series: {
      type: 'sunburst',
      data,
      sort: null,
      radius: ['11%', '99%'],
      itemStyle: { borderColor: background.primary, borderWidth: 1 },
      label: {
        color: '#111111',
        fontSize: 11,
        lineHeight: 12,
        minAngle: 11,
        width: 62,
        overflow: 'break',
      },
      emphasis: { focus: 'ancestor' },
    },
  };
}

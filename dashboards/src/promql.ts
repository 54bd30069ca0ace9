/** The idioms of PromQL that the queries are made of. Grafana needs variables' on one line. */

/** The whole time range of the dashboard, for one figure; and a step of it, for a graph. */
export const RANGE = '$__range';
export const STEP = '$__rate_interval';

export const union = (...terms: string[]) => `(${terms.join(' or ')})`;

/** The first term that has any series. */
export const firstOf = (...terms: string[]) => `(${terms.join(' or on () ')})`;

export const sumBy = (labels: string, series: string) => `sum by (${labels}) (${series})`;

/** Where `source` matches `pattern`, sets `label` to `value`, which may name its groups. */
export const relabel = (series: string, label: string, value: string, source = '', pattern = '') =>
  `label_replace(${series}, "${label}", ${JSON.stringify(value)}, "${source}", "${pattern}")`;

export const withLabels = (series: string, labels: Record<string, string>) =>
  Object.entries(labels).reduce((result, [label, value]) => relabel(result, label, value), series);

function defaulted(series: string, label: string, fallback: string) {
  const both = `label_join(${series}, "${label}", ";", "${label}", "${fallback}")`;
  return relabel(both, label, '$1$2', label, '([^;]+);.*|;(.*)');
}

/** Outside Kubernetes a node is known by its instance, and a workload by its cgroup's path. */
export const withNode = (series: string) => defaulted(series, 'node', 'instance');
export const withWorkload = (series: string) => defaulted(series, 'workload', 'cgroup');

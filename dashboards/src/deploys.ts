/** Revisions of the selected workload: the choice of one, and marks on graphs where one starts. */
import { AnnotationQueryBuilder } from '@grafana/grafana-foundation-sdk/dashboard';
import { DATASOURCE, query } from './panels.js';
import { RANGE } from './promql.js';
import { windowOf } from './subjects.js';
import { choice, NAMESPACE } from './variables.js';

const running = (...matchers: string[]) =>
  `pmu_cgroup_busy_seconds_total{${['revision!=""', 'workload=~"$workload"', NAMESPACE, ...matchers].join(', ')}}`;

/** Larger for a revision that ran later; of two that ended together, for the one that began later. */
function recency(offset?: string, ...matchers: string[]) {
  const times = `(group by (revision) (${running(...matchers)}) * time())`;
  const span = windowOf(`${RANGE}:1m`, offset);
  return `(max_over_time(${times}${span}) + min_over_time(${times}${span}) / 1e6)`;
}

export const afterRevision = () => choice('after', 'After', `sort_desc(${recency()})`, 'revision');

/** The revision of "after" comes last: it is for comparing one revision with its own past. */
export function beforeRevision(offset: string) {
  const others = recency(offset, 'revision!="$after"');
  return choice('before', 'Before', `sort_desc(${others} or 0 * ${recency(offset)})`, 'revision');
}

/** Looking back ten minutes keeps a restart of the exporter from passing for a deploy. */
export function deploys() {
  const now = `group by (workload, revision) (${running()})`;
  const earlier = `last_over_time(${running()}${windowOf('10m', '$__interval')})`;
  return new AnnotationQueryBuilder()
    .name('Deploys')
    .datasource(DATASOURCE)
    .iconColor('purple')
    .titleFormat('{{workload}}')
    .textFormat('Revision {{revision}} started')
    .target(query(`${now} unless on (revision) ${earlier}`).refId('Deploys').interval('1m'));
}

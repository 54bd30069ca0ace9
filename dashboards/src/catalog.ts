/** What the exporter's own files say about its metrics, so that dashboards repeat none of it. */
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';

type Better = 'higher' | 'lower' | 'neither';

interface Entry {
  title?: string;
  color?: string;
  fix?: string;
  better?: Better;
  evidence?: string[];
}

interface Advice {
  categories: Record<string, Entry>;
  stalls: Record<string, string>;
  causes: Record<string, Entry>;
  metrics: Record<string, Entry>;
}

interface Family {
  counter?: string;
  label?: string;
  members?: Record<string, unknown>;
}

export interface Metric {
  id: string;
  title: string;
  better: Better;
}

export interface Category extends Metric {
  color: string;
  fix: string;
}

export function required<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`${what} is missing`);
  return value;
}

const read = (name: string) =>
  readFileSync(new URL(`../../../metrics/${name}`, import.meta.url), 'utf8');
const advice: Advice = parse(read('advice.yaml'));
const families: Record<string, Family> = parse(read('families.yaml')).families;

export const family = (id: string) => required(families[id], `family ${id} of families.yaml`);
export const members = (id: string) => Object.keys(family(id).members ?? {});
export const parentOf = (path: string) => path.split('/').slice(0, -1).join('/');

function inherited<Key extends keyof Entry>(path: string, key: Key): Entry[Key] {
  return path ? (advice.categories[path]?.[key] ?? inherited(parentOf(path), key)) : undefined;
}

export function category(id: string): Category {
  return {
    id,
    title: required(advice.categories[id]?.title, `the title of ${id} in advice.yaml`),
    better: inherited(id, 'better') ?? 'lower',
    color: required(inherited(id, 'color'), `the color of ${id} in advice.yaml`),
    fix: required(inherited(id, 'fix'), `the fix for ${id} in advice.yaml`),
  };
}

export function metric(id: string): Metric {
  const entry = advice.metrics[id];
  return { id, title: entry?.title ?? id, better: entry?.better ?? 'lower' };
}

/** The top-down tree, depth first. */
export const tree = members('topdown').map(category);
export const treeDepth = Math.max(...tree.map(({ id }) => id.split('/').length));

/** On CPUs without a tree these are its only nodes, each standing in for a category. */
export const stalls = members('stall_cycles').map((stage) => {
  const standsFor = required(advice.stalls[`stall_cycles/${stage}`], `stall ${stage}`);
  const { title } = metric(`stall_cycles/${stage}`);
  return { ...category(standsFor), id: `${stage}_stalls`, title, stage, standsFor };
});

export const categories: Category[] = [...tree, ...stalls];

export const metricsOf = (id: string) =>
  family(id).members ? members(id).map((member) => metric(`${id}/${member}`)) : [metric(id)];

export function cause(id: string) {
  const { fix, evidence = [] } = required(advice.causes[id], `cause ${id} of advice.yaml`);
  return { fix: required(fix, `the fix for ${id}`), evidence };
}

/** The `reason` labels of pmu_exporter_metric_status, with their meanings. */
export const reasons = [
  ...read('reason.c').matchAll(/\[REASON_\w+\] = \{\s*"(\w+)",\s*"([^"]+)"/g),
].map(([, name, meaning]) => ({
  name: required(name, 'a reason'),
  meaning: required(meaning, 'a meaning'),
}));

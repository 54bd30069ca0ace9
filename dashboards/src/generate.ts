/** Writes the dashboards' JSON into the folder given. */
import { writeFileSync } from 'node:fs';
import { required } from './catalog.js';
import { compare } from './compare.js';
import { fleet } from './fleet.js';
import { health } from './health.js';
import { memory } from './memory.js';
import { topdown } from './topdown.js';

/** Grafana 11.0's. Later versions migrate from it. */
const SCHEMA_VERSION = 39;

const folder = required(process.argv[2], 'the argument that names the folder');
for (const [name, builder] of Object.entries({ fleet, topdown, compare, memory, health })) {
  const dashboard = builder().build();
  const panels = dashboard.panels?.map((panel, index) => ({ ...panel, id: index + 1 }));
  const text = JSON.stringify({ ...dashboard, panels, schemaVersion: SCHEMA_VERSION }, null, 2);
  writeFileSync(`${folder}/${name}.json`, `${text}\n`);
}

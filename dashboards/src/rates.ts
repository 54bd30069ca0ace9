/** The graphs of IPC, misses and coherence that several dashboards have. */
import { metricsOf } from './catalog.js';
import { graph, lines, titled } from './panels.js';
import { perThousandById } from './queries.js';
import type { Subject } from './subjects.js';

const GRAPHS = {
  cache_misses: {
    title: 'Cache MPKI',
    description:
      'Misses per 1,000 instructions. Instruction misses go with a frontend-bound workload, and data misses with a memory-bound one. A last-level miss costs the most.',
  },
  tlb_misses: {
    title: 'TLB MPKI',
    description: 'TLB misses per 1,000 instructions. Near 1 walk or more, try huge pages.',
  },
  branch_misses: {
    title: 'Branch MPKI',
    description:
      'Mispredicted branches per 1,000 instructions. Each throws work away, and makes the frontend start again.',
  },
  coherence_events: {
    title: 'Coherence events',
    description:
      'Per 1,000 instructions, the kinds that this CPU counts. False sharing shows as invalidations that rise together with snoops, or as loads of modified lines together with memory-ordering clears.',
  },
};

export type RateFamily = keyof typeof GRAPHS;
export const RATE_FAMILIES = Object.keys(GRAPHS) as RateFamily[];

export function rateGraph(subject: Subject, id: RateFamily, width: number) {
  const rates = lines(perThousandById(subject, id), '{{metric}}');
  return titled(graph({ ...GRAPHS[id], width }, 'short', rates), metricsOf(id));
}

import type { Figures } from '../figures.ts';
import type { Rig } from '../rig.ts';

export interface Bench {
  rig: Rig;
  figures: Figures;
  /** How many model calls a measure of CPU takes, after twice as many to warm up. */
  calls: number;
}

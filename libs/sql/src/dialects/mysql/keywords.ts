import { commonKeywords } from '../common.ts';
import { createWordSet } from '../word-set.ts';

export const mysqlKeywords =
  createWordSet(`${commonKeywords} binary by delete distinctrow div drop exists force ignore insert
  interval lock mod outer over partition procedure regexp replace rlike set straight_join update use
  values xor`);

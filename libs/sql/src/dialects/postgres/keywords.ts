import { commonKeywords } from '../common.ts';
import { createWordSet } from '../word-set.ts';

export const postgresKeywords =
  createWordSet(`${commonKeywords} any array current_catalog current_schema do end full ilike
  isnull notnull offset only outer overlaps returning session_user similar some symmetric
  system_user tablesample user variadic`);

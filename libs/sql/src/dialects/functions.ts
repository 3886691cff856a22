import { aggregateNames } from './common.ts';
import { mysqlAggregates } from './mysql/functions.ts';
import { postgresAggregates } from './postgres/functions.ts';
import type { Dialect } from './quoting.ts';
import { dialects } from './registry.ts';
import { createWordSet } from './word-set.ts';

export const aggregates = createWordSet(
  `${aggregateNames} ${mysqlAggregates} ${postgresAggregates}`,
);

export function isPureFunction(name: string, dialect: Dialect): boolean {
  return dialects[dialect].allowedFunctions.has(name);
}

export function getFunctionAdvice(name: string, dialect: Dialect): string {
  const equivalent = dialects[dialect].functionEquivalents.get(name);
  return `Use ${equivalent ?? 'only built-in aggregate, window, number, text, date and JSON functions'}.`;
}

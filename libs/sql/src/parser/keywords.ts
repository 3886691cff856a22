import type { Dialect } from '../dialects/quoting.ts';
import { dialects } from '../dialects/registry.ts';
import { createWordSet } from '../dialects/word-set.ts';

/** Words that are never read as a bare name, because the server gives them a meaning. */
export function getReservedWords(dialect: Dialect): ReadonlySet<string> {
  return dialects[dialect].reservedWords;
}

export const clockWords = createWordSet(`current_date current_time current_timestamp localtime
  localtimestamp`);

export const intervalUnits =
  createWordSet(`microsecond second minute hour day week month quarter year
  second_microsecond minute_microsecond minute_second hour_microsecond hour_second hour_minute
  day_microsecond day_second day_minute day_hour year_month`);

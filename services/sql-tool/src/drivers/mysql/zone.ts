import type { Table } from '@tallybus/sql/analysis/table';
import { quoteIdentifier, quoteLiteral, quoteTable } from '@tallybus/sql/dialects/quoting';
import type { ZoneShifts } from '@tallybus/sql/guard/zone-calls';
import { type Select, ServerError, type ServerFeatures } from '../driver.ts';
import {
  formatOffset,
  getOffsetMinutes,
  identifyTimezone,
  listTransitions,
  sampleInstants,
} from '../timezone-offsets.ts';

interface ZoneSupport extends Pick<ServerFeatures, 'historicalOffsetRange'> {
  usableUntil: number;
  inSourceZone?: ServerFeatures['exactExpression'];
  shifts?: ZoneShifts;
}

const nativeSupport: ZoneSupport = { usableUntil: Number.POSITIVE_INFINITY };

/** `setting` is a value of `time_zone`: SYSTEM, an offset or a name. */
export function readServerTimezone(select: Select, setting: string): Promise<string> {
  const instants = /^[+-]/.test(setting) ? [Date.now()] : sampleInstants;
  return identifyTimezone(setting, () => readOffsets(select, setting, instants));
}

/** The offset in minutes that the server gives to a `time_zone` value at each instant. */
async function readOffsets(select: Select, setting: string, instants: number[]): Promise<number[]> {
  const zone = quoteLiteral(setting, 'mysql');
  const offsets = instants.map((instant) => {
    const time = `'${new Date(instant).toISOString().slice(0, 19)}'`;
    return `TIMESTAMPDIFF(MINUTE,${time},CONVERT_TZ(${time},'+00:00',${zone}))`;
  });
  const [[list = ''] = []] = await select(`SELECT CAST(CONCAT_WS(',',${offsets}) AS CHAR)`);
  return list.split(',').map(Number);
}

/** Makes the session's clock and its TIMESTAMP columns follow `timezone`, if it is defined. */
export async function setZone(select: Select, timezone: string | undefined): Promise<ZoneSupport> {
  if (timezone === undefined) return nativeSupport;
  try {
    await select(`SET time_zone = ${quoteLiteral(timezone, 'mysql')}`);
    return nativeSupport;
  } catch (error) {
    if (!(error instanceof ServerError)) throw error;
  }
  // The server has no zone tables, which is how most are installed. It does take an offset.
  const zone = new Intl.DateTimeFormat('en', { timeZone: timezone }).resolvedOptions().timeZone;
  const changes = listTransitions(zone);
  const lastChange = changes.at(-1);
  if (lastChange !== undefined && (await isSystemTimezone(select, zone, changes))) {
    await select("SET time_zone = 'SYSTEM'");
    return nativeSupport;
  }
  const now = Date.now();
  await select(`SET time_zone = ${offsetAt(zone, now)}`);
  if (lastChange === undefined) return nativeSupport;
  const start = offsetAt(zone, 0) === offsetAt(zone, now) ? (changes[0] ?? 0) : 1000;
  return {
    usableUntil: changes.find((change) => change > now) ?? Number.POSITIVE_INFINITY,
    historicalOffsetRange: lastChange < now ? [start / 1000, lastChange / 1000] : undefined,
    ...converters(zone, changes),
  };
}

/** The operating system's time zone needs no zone tables, and no conversion of columns. */
async function isSystemTimezone(select: Select, zone: string, changes: number[]): Promise<boolean> {
  const instants = [...changes.flatMap((change) => [change - 1000, change]), Date.now()];
  const offsets = await readOffsets(select, 'SYSTEM', instants);
  return instants.every((instant, index) => getOffsetMinutes(zone, instant) === offsets[index]);
}

/**
 * A converted column cannot use its index. If the offset last changed in the past, as in China in
 * 1991, one index lookup for each column shows whether any of its values needs conversion.
 */
export async function markSessionOffsetColumns(
  select: Select,
  schema: string,
  tables: Table[],
  [start, end]: [number, number],
): Promise<void> {
  const indexRows = await select(`
    SELECT table_name, column_name FROM information_schema.statistics
    WHERE table_schema = ${quoteLiteral(schema, 'mysql')} AND seq_in_index = 1
    LIMIT 18446744073709551615`);
  const indexed = new Set(indexRows.map((names) => names.join('\0')));
  const candidates = tables.flatMap(({ name: table, columns }) =>
    columns
      .filter(({ name, type }) => type.startsWith('timestamp') && indexed.has(`${table}\0${name}`))
      .map((column) => ({ table, column })),
  );
  if (candidates.length === 0) return;
  const tests = candidates.map(
    ({ table, column }) => `EXISTS(SELECT 1 FROM ${quoteTable(schema, table, 'mysql')}
      WHERE ${quoteIdentifier(column.name, 'mysql')} BETWEEN FROM_UNIXTIME(${start}) AND FROM_UNIXTIME(${end}))`,
  );
  // If the account may not read one of the columns, all of them stay converted.
  const rows = await select(`SELECT CAST(CONCAT_WS(',',${tests}) AS CHAR)`).catch((error) =>
    error instanceof ServerError ? [] : Promise.reject(error),
  );
  const hasOldValues = rows[0]?.[0]?.split(',') ?? [];
  for (const [index, { column }] of candidates.entries()) {
    if (hasOldValues[index] === '0') column.hasSessionOffset = true;
  }
}

/** TO_SECONDS counts from the year 0. */
const secondsTo1970 = 62_167_219_200;

/** One offset is wrong for half of the year, so each value is moved to the offset of its time. */
function converters(zone: string, changes: number[]): Omit<ZoneSupport, 'usableUntil'> {
  const offsets = [0, ...changes].map((time) => offsetAt(zone, time)).join(',');
  const offsetAfter = (count: string): string => `ELT(${count}+1,${offsets})`;
  const starts = changes.map((change) => change / 1000);
  // As on a server with zone tables, a clock time that occurs twice means the first.
  const clockStarts = changes.map(
    (change) =>
      secondsTo1970 +
      change / 1000 +
      60 * Math.max(getOffsetMinutes(zone, change - 1), getOffsetMinutes(zone, change)),
  );
  const inZone = (time: string, count: string): string =>
    `CONVERT_TZ(${time},@@session.time_zone,${offsetAfter(count)})`;
  const fromSession = (column: string): string =>
    `COALESCE(${inZone(column, `INTERVAL(FLOOR(UNIX_TIMESTAMP(${column})),${starts})`)},${column})`;
  return {
    inSourceZone({ name, type, hasSessionOffset }) {
      if (!type.startsWith('timestamp') || hasSessionOffset) return undefined;
      return fromSession(quoteIdentifier(name, 'mysql'));
    },
    shifts: {
      fromSession,
      fromSeconds: (seconds) =>
        inZone(`FROM_UNIXTIME(${seconds})`, countPassed(`FLOOR(${seconds})`, starts)),
      toSession(time) {
        const offset = offsetAfter(countPassed(`TO_SECONDS(${time})`, clockStarts));
        return `CONVERT_TZ(${time},${offset},@@session.time_zone)`;
      },
    },
  };
}

const yearSeconds = 365 * 24 * 60 * 60;

/**
 * What INTERVAL(value, …starts) gives. MySQL never takes two calls of that for the same, so it would
 * refuse one in both SELECT and GROUP BY. This looks up a period that holds at most one start.
 */
function countPassed(value: string, starts: number[]): string {
  const gaps = starts.slice(1).map((start, at) => start - (starts[at] as number));
  const length = Math.min(yearSeconds, ...gaps);
  const first = Math.floor(Math.min(...starts) / length);
  const last = Math.floor(Math.max(...starts) / length);
  const earlier = Array.from({ length: last - first + 1 }, (_, at) =>
    starts.findIndex((start) => start >= (first + at) * length),
  );
  const period = `GREATEST(LEAST(${value} DIV ${length},${last}),${first})-${first - 1}`;
  return `ELT(${period},${earlier})+(${value}>=ELT(${period},${earlier.map((count) => starts[count])}))`;
}

function offsetAt(zone: string, time: number): string {
  return `'${formatOffset(getOffsetMinutes(zone, time))}'`;
}

import { type Dialect, quoteIdentifier } from '@tallybus/sql/dialects/quoting';
import type { DataSourceClient } from '../../drivers/data-source-client.ts';
import { ServerError } from '../../drivers/driver.ts';
import { megabyte } from '../../drivers/read-rows.ts';
import type { Probe } from './probes.ts';
import { type ProbeResult, splitIntoChunks } from './value-set.ts';

/** A probe with the user's attributes bound. `key` does not depend on the user. */
export interface BoundProbe extends Probe {
  key: string;
}

export interface ProbeTarget {
  source: DataSourceClient;
  dialect: Dialect;
  timeoutSeconds: number;
}

const maxValueCount = 250_000;
const maxBytes = 32 * megabyte;
/** The columns of each probe whose last result exceeded `maxValueCount`, and need not be listed. */
const oversizedColumns = new WeakMap<BoundProbe, string>();

const checksumExpressions: Record<Dialect, (columns: string) => string> = {
  postgres: (columns) => `hashtext(ROW(${columns})::text)`,
  mysql: (columns) => `CRC32(JSON_ARRAY(${columns}))`,
  mariadb: (columns) => `CRC32(JSON_ARRAY(${columns}))`,
};

/** Runs the first of `candidates` that the server accepts. */
export async function runProbe(
  candidates: BoundProbe[],
  target: ProbeTarget,
): Promise<ProbeResult> {
  const [probe, ...alternatives] = candidates as [BoundProbe, ...BoundProbe[]];
  try {
    return await readValues(probe, target);
  } catch (error) {
    const isRejected = error instanceof ServerError && error.fault !== 'timeout';
    if (!isRejected || alternatives.length === 0) throw error;
    return runProbe(alternatives, target);
  }
}

/** Undefined if the probe returns more than `maxRows` values. */
export async function runBoundedProbe(
  probe: BoundProbe,
  { source, timeoutSeconds }: ProbeTarget,
  maxRows: number,
): Promise<ProbeResult | undefined> {
  const sql = `SELECT DISTINCT * FROM ${probe.sql} AS access_values LIMIT ${maxRows + 1}`;
  const { rows, truncatedBy } = await source.select(sql, { maxRows, maxBytes, timeoutSeconds });
  return truncatedBy ? undefined : createResult(probe, rows);
}

function createResult({ key, effect }: BoundProbe, rows: unknown[]): ProbeResult {
  const values = new Set(rows.map((row) => JSON.stringify(row)));
  return { probe: key, effect, chunks: splitIntoChunks([...values]) };
}

async function readValues(
  probe: BoundProbe,
  { source, dialect, timeoutSeconds }: ProbeTarget,
): Promise<ProbeResult> {
  const identity = { probe: probe.key, effect: probe.effect };
  const limits = { maxRows: maxValueCount, maxBytes, timeoutSeconds };
  const distinct = `SELECT DISTINCT * FROM ${probe.sql} AS access_values`;

  async function readChecksum(columns: string): Promise<ProbeResult> {
    const aggregates = `COUNT(*), SUM(${checksumExpressions[dialect](columns)})`;
    const { rows } = await source.select(`SELECT ${aggregates} FROM (${distinct}) AS v`, limits);
    if (Number(rows[0]?.[0]) > maxValueCount) oversizedColumns.set(probe, columns);
    else oversizedColumns.delete(probe);
    return { ...identity, chunks: new Map(), checksum: JSON.stringify(rows) };
  }

  const knownColumns = oversizedColumns.get(probe);
  const summary = knownColumns && (await readChecksum(knownColumns));
  if (summary && oversizedColumns.has(probe)) return summary;
  const listing = await source.select(`${distinct} LIMIT ${maxValueCount + 1}`, limits);
  if (listing.truncatedBy) {
    return readChecksum(listing.columns.map(({ name }) => quoteIdentifier(name, dialect)).join());
  }
  return createResult(probe, listing.rows);
}

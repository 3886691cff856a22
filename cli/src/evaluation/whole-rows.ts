import type { TallybusClient } from '@tallybus/client/client';
import { TallybusError } from '@tallybus/contracts/errors';
import type { Cell, ReportData } from '@tallybus/contracts/report-data';
import { parse } from 'csv-parse/sync';
import type { Rows } from './compare-rows.ts';

/** A result without its row cap: two that are cut may agree in the part that was kept. */
export async function wholeRows(
  client: TallybusClient,
  { id, columns }: ReportData,
): Promise<Rows> {
  const response = await client.request('GET', `/agent/result/${id}/export?format=csv`);
  const rows = parse(await response.text(), {
    bom: true,
    from: 2,
    relaxColumnCount: true,
    cast: (value, { quoting }) => (value === '' && !quoting ? null : value),
  }) as Cell[][];
  if (String(rows.at(-1)?.[0]).startsWith('Truncated: ')) {
    throw new TallybusError('too_large', "The result is past the source's exportMaxRows.");
  }
  return { columns, rows };
}

import type { Page } from '@tallybus/client/client';
import { client } from '../../api/client.ts';
import { editRecord } from '../../api/edit-record.ts';
import { type Agent, agents } from '../agents/agent.ts';
import { type Report, reports } from '../reports/report.ts';
import { type Source, sources } from '../sources/source.ts';

export async function listRecords<Row>(
  path: string,
  query?: Record<string, string>,
): Promise<Row[]> {
  return (await client.call<Page<Row>>('GET', `${path}/list`, undefined, { query })).rows;
}

export function includesTable(tables: string[], table: string): boolean {
  return tables.some((name) => name.toLowerCase() === table.toLowerCase());
}

/** Adds `tables` to the source's allowlist. No existing agent gains or loses a table. */
export async function allowTables(sourceId: string, tables: string[]): Promise<void> {
  const allSources = await listRecords<Source>(sources.path);
  const source = allSources.find(({ id }) => id === sourceId);
  const added = tables.filter((table) => !includesTable(source?.allowedTables ?? [], table));
  if (!source || added.length === 0) return;

  const [allAgents, allReports] = await Promise.all([
    listRecords<Agent>(agents.path),
    listRecords<Report>(reports.path),
  ]);
  // Agents are restricted first, so that a failure part-way widens nobody's access.
  for (const agent of allAgents) {
    if (agent.dataSourceId !== sourceId) continue;
    if (agent.allowedTables?.every((table) => !includesTable(added, table))) continue;
    // An agent's list also applies to the sources of its reports.
    const sourceIds = allReports
      .filter(({ id }) => agent.reportIds.includes(id))
      .map(({ dataSourceId }) => dataSourceId)
      .concat(sourceId);
    const current =
      agent.allowedTables ??
      allSources.flatMap(({ id, allowedTables }) => (sourceIds.includes(id) ? allowedTables : []));
    const allowedTables = [...new Set(current)].filter((table) => !includesTable(added, table));
    await editRecord(agents.path, agent, { allowedTables });
  }
  await editRecord(sources.path, source, { allowedTables: [...source.allowedTables, ...added] });
}

import type { ReportDefinition } from '@tallybus/contracts/report-definition';
import { client } from '../../api/client.ts';
import { type Agent, agents } from '../agents/agent.ts';
import { isSame } from '../records/edit.ts';
import { draftDefinition, fieldOptions, type Report, reports } from '../reports/report.ts';
import type { Source } from '../sources/source.ts';
import { allowTables, includesTable, listRecords } from './allow-tables.ts';
import { useGuideTexts } from './texts.ts';

interface Plan {
  source: Source;
  modelId: string | undefined;
  /** The only tables that the agent may read. */
  tables: string[];
  /** What the suggested questions are about, and without a model the report. */
  table: string;
}

const roles = ['admin'];
/** Leaves room for a number within the API's 200 characters. */
const maxNameLength = 190;

/**
 * Creates an agent on the source, for administrators only, and returns its id. A retry reuses an
 * identical agent, unless that has been shared since.
 */
export async function createFirstAgent(plan: Plan): Promise<string> {
  const { source, modelId, tables, table } = plan;
  const t = useGuideTexts.current();
  await allowTables(source.id, tables);
  const report = modelId ? undefined : await findOrCreateReport(plan);
  const settings = {
    modelId: modelId ?? null,
    dataSourceId: source.id,
    allowedTables: tables,
    reportIds: report ? [report.id] : [],
    roles,
    status: '0',
  };
  const name = t.agentName(source.name).slice(0, maxNameLength);
  const similar = await listRecords<Agent>(agents.path, { agentName: name });
  const identical = similar.find((agent) => isSame(agent, { ...agent, ...settings }));
  if (identical) return identical.id;
  return client.call('POST', agents.path, {
    ...settings,
    agentName: findUnusedName(
      name,
      similar.map(({ agentName }) => agentName),
    ),
    suggestedQuestions: report ? questionsFor(report) : t.questions(table),
  });
}

function findUnusedName(name: string, usedNames: string[]): string {
  const used = new Set(usedNames.map((usedName) => usedName.toLowerCase()));
  let candidate = name;
  for (let number = 2; used.has(candidate.toLowerCase()); number++) candidate = `${name} ${number}`;
  return candidate;
}

async function findOrCreateReport({
  source,
  tables,
  table,
}: Plan): Promise<Pick<Report, 'id' | 'name' | 'dataSourceId' | 'definition'>> {
  const dataSourceId = source.id;
  const name = `${source.name} ${table}`.slice(-maxNameLength);
  const definition = removeOtherJoins(await draftDefinition(dataSourceId, table), tables);
  const similar = await listRecords<Report>(reports.path, { name });
  const existing = similar.find(
    (report) =>
      report.dataSourceId === dataSourceId &&
      report.definition.table === definition.table &&
      (report.definition.joins ?? []).every((join) => includesTable(tables, join.table)),
  );
  if (existing) return existing;
  const report = {
    name: findUnusedName(
      name,
      similar.map((it) => it.name),
    ),
    dataSourceId,
    definition,
  };
  return { ...report, id: await client.call('POST', reports.path, report) };
}

/** A draft joins lookup tables that the source allows, and names a dimension after each. */
function removeOtherJoins(definition: ReportDefinition, tables: string[]): ReportDefinition {
  const { joins = [], dimensions = {} } = definition;
  const removed = joins.filter((join) => !includesTable(tables, join.table));
  if (removed.length === 0) return definition;
  const remaining = Object.entries(dimensions).filter(([, { column }]) =>
    removed.every((join) => !column.startsWith(`${join.as ?? join.table}.`)),
  );
  return {
    ...definition,
    joins: joins.filter((join) => !removed.includes(join)),
    dimensions: Object.fromEntries(remaining),
  };
}

function questionsFor({ definition }: Pick<Report, 'definition'>): string[] {
  const t = useGuideTexts.current();
  const metrics = fieldOptions(definition.metrics).slice(0, 2);
  const groupings = [
    ...fieldOptions(definition.dimensions)
      .slice(0, 1)
      .map(({ label }) => label),
    ...(definition.time ? [t.month] : []),
  ];
  return metrics.flatMap(({ label }) =>
    groupings.length > 0 ? groupings.map((by) => t.metricBy(label, by)) : label,
  );
}

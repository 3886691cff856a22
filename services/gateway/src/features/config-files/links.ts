import { createFieldError } from '@tallybus/contracts/errors';
import type { Change } from '../../crud/change.ts';
import { buildScopeCondition, getColumn } from '../../crud/read.ts';
import type { Resource } from '../../crud/resource.ts';
import { agentResource } from '../agents/resource.ts';
import { dataSourceResource } from '../data-sources/resource.ts';
import { knowledgeBaseResource } from '../knowledge/base-resource.ts';
import { mcpToolResource } from '../mcp-tools/resource.ts';
import { modelResource } from '../models/resource.ts';
import { reportResource } from '../reports/resource.ts';

/** Maps an API `field` that contains ids to the document `key` that contains names. */
export interface Link {
  field: string;
  key: string;
  target: Resource;
}

export const links: Link[] = [
  { field: 'dataSourceId', key: 'source', target: dataSourceResource },
  { field: 'reportIds', key: 'reports', target: reportResource },
  { field: 'modelId', key: 'model', target: modelResource },
  { field: 'fallbackModelId', key: 'fallbackModel', target: modelResource },
  { field: 'agentId', key: 'agent', target: agentResource },
  { field: 'mcpToolIds', key: 'tools', target: mcpToolResource },
  { field: 'mcpFunctions', key: 'toolFunctions', target: mcpToolResource },
  { field: 'knowledgeIds', key: 'knowledge', target: knowledgeBaseResource },
];

const maxListedNames = 20;

interface NamedRecord {
  id: string;
  name: string;
}

/** Maps names to ids and back. Each resource is cached on first read, so save its records first. */
export class RecordIndex {
  readonly #reader: Pick<Change, 'db' | 'caller'>;
  readonly #records = new Map<Resource, Promise<NamedRecord[]>>();

  constructor(reader: Pick<Change, 'db' | 'caller'>) {
    this.#reader = reader;
  }

  async resolveIds(value: unknown, { target }: Link, path: string): Promise<unknown> {
    const records = await this.#getRecords(target);
    return mapReferences(value, (name) => {
      const [match, duplicate] = records.filter(
        (entry) => entry.name.toLowerCase() === name.toLowerCase(),
      );
      if (match && !duplicate) return match.id;
      const availableNames = records.slice(0, maxListedNames).map((entry) => entry.name);
      const problem = duplicate
        ? `more than one ${target.name} is named "${name}". Rename one.`
        : `there is no ${target.name} "${name}". Available: ${availableNames.join(', ') || 'none'}.`;
      throw createFieldError(
        path,
        duplicate ? 'ambiguous_reference' : 'unknown_reference',
        problem,
        { noun: target.name, value: name },
      );
    });
  }

  async resolveNames(value: unknown, { target }: Link): Promise<unknown> {
    const records = await this.#getRecords(target);
    return mapReferences(
      value,
      (id) => records.find((entry) => entry.id === id)?.name ?? `unknown ${target.name} ${id}`,
    );
  }

  #getRecords(resource: Resource): Promise<NamedRecord[]> {
    const { db, caller } = this.#reader;
    const { table, label } = resource;
    const records =
      this.#records.get(resource) ??
      (db
        .select({ id: table.id, name: getColumn(table, label) })
        .from(table)
        .where(buildScopeCondition(resource, caller.identity))
        .execute() as Promise<NamedRecord[]>);
    this.#records.set(resource, records);
    return records;
  }
}

/** `value` is a single reference, an array of references, or an object keyed by them. */
function mapReferences(value: unknown, replace: (text: string) => string): unknown {
  if (value === null || value === undefined) return value;
  if (Array.isArray(value)) return value.map((entry) => replace(String(entry)));
  if (typeof value !== 'object') return replace(String(value));
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [replace(key), inner]));
}

import type { RelationshipSetting } from '@tallybus/contracts/data-access';
import type { ResolvedRelationship } from '@tallybus/contracts/policy-preview';
import type { CatalogReferences, Reference } from '@tallybus/store/tables/source-references';
import { findCyclicEdges } from './cycles.ts';

export type Relationship = Reference & ResolvedRelationship;

const auditAction = '(last)?(creat|updat|modifi|modify|delet|insert|edit|chang)(e|ed)?';
const auditActor = '(user|admin|staff|employee|emp|operator|person)';
const auditColumn = new RegExp(
  `^(${auditAction}(by${auditActor}?|${auditActor}|uid)|${auditActor}(created|updated|modified)|(创建|更新|修改|删除)(人|者|用户))(id|编号)?$`,
);
const auditNoun = /^(?:last)?(creator|creater|updater|updator|modifier|deleter)(?:user)?(?:id)?$/;

/** A source's relationships, for every user. Policies, reports and the prompt all read this. */
export class RelationshipGraph {
  readonly relationships: Relationship[];
  /** Those that the source's `relationships` field adds or overrides. */
  readonly configured: Set<Relationship>;
  readonly views: Set<string>;
  readonly #outgoing: Map<string, Relationship[]>;
  readonly #incoming: Map<string, Relationship[]>;
  readonly #tablesByFoldedName: Map<string, string[]>;

  constructor({ tables, views, references }: CatalogReferences, settings: RelationshipSetting[]) {
    this.views = new Set(views);
    this.#tablesByFoldedName = Map.groupBy(tables, (name) => name.toLowerCase());
    const relationships = new Map<string, Relationship>();
    for (const reference of references) {
      const relationship = createRelationship(reference);
      relationships.getOrInsert(getRelationshipId(relationship), relationship);
    }
    this.configured = new Set(settings.map((setting) => this.#configure(relationships, setting)));
    this.relationships = [...relationships.values()];
    markAmbiguous(this.relationships, this.configured);
    const propagating = this.relationships.filter((it) => !it.reason && !isSelfReference(it));
    for (const relationship of findCyclicEdges(propagating)) relationship.reason = 'cycle';
    for (const relationship of this.relationships) {
      relationship.enabled = relationship.reason !== 'disabled';
      relationship.propagates = relationship.reason === undefined;
    }
    this.#outgoing = Map.groupBy(this.relationships, ({ fromTable }) => fromTable);
    this.#incoming = Map.groupBy(this.relationships, ({ toTable }) => toTable);
  }

  /** Disabled and ambiguous ones included. */
  getOutgoing(table: string): Relationship[] {
    return this.#outgoing.get(table) ?? [];
  }

  /** Disabled and ambiguous ones included. */
  getIncoming(table: string): Relationship[] {
    return this.#incoming.get(table) ?? [];
  }

  /** The tables with this name in any letter case. */
  findTables(name: string): string[] {
    return this.#tablesByFoldedName.get(name.toLowerCase()) ?? [];
  }

  #configure(relationships: Map<string, Relationship>, setting: RelationshipSetting): Relationship {
    const [fromTable, fromColumns] = this.#parseColumnList(setting.from);
    const [toTable, toColumns] = this.#parseColumnList(setting.to);
    const origin = 'configured';
    const added = createRelationship({ fromTable, fromColumns, toTable, toColumns, origin });
    const relationship = relationships.getOrInsert(getRelationshipId(added), added);
    relationship.reason = setting.propagateFilters === false ? 'turned_off' : undefined;
    if (setting.enabled === false) relationship.reason = 'disabled';
    return relationship;
  }

  /** Reads `table.a`, `table.a,b` and `table.a,table.b`. */
  #parseColumnList(text: string): [table: string, columns: string[]] {
    const parts = text.split(',').map((part) => part.trim());
    const [first = ''] = parts;
    const name = first.slice(0, Math.max(0, first.lastIndexOf('.')));
    const tables = this.findTables(name);
    const table = tables.includes(name) ? name : (tables[0] ?? name);
    return [table, parts.map((part) => part.slice(part.lastIndexOf('.') + 1))];
  }
}

export function isSelfReference({ fromTable, toTable }: Reference): boolean {
  return fromTable === toTable;
}

export function isAuditReference({ fromColumns, toTable }: Reference): boolean {
  return fromColumns.some((column) => {
    const name = column.toLowerCase().replace(/[^\p{L}\d]/gu, '');
    const noun = auditNoun.exec(name)?.[1];
    // A `creator_id` that references `creators` is an ordinary reference.
    return noun ? !toTable.toLowerCase().includes(noun) : auditColumn.test(name);
  });
}

/** The same for any letter case and any order of a composite key's columns. */
export function getRelationshipId(reference: Reference): string {
  const { fromTable, fromColumns, toTable, toColumns } = reference;
  const pairs = fromColumns.map((name, index) => `${name}\0${toColumns[index]}`.toLowerCase());
  return [fromTable, toTable, ...pairs.sort()].join('\0');
}

function createRelationship(reference: Reference): Relationship {
  const relationship: Relationship = {
    ...reference,
    from: `${reference.fromTable}.${reference.fromColumns}`,
    to: `${reference.toTable}.${reference.toColumns}`,
    enabled: true,
    propagates: true,
  };
  if (isSelfReference(reference)) relationship.reason = 'self_reference';
  else if (isAuditReference(reference)) relationship.reason = 'audit_column';
  return relationship;
}

/** A configured target replaces what a column's name suggests. Several suggestions are ambiguous. */
function markAmbiguous(relationships: Relationship[], configured: Set<Relationship>): void {
  const enabled = relationships.filter(({ reason }) => reason !== 'disabled');
  const byColumns = Map.groupBy(enabled, ({ fromTable, fromColumns, origin }) => {
    // An inferred composite key is matched by the name of its first column.
    const columns = origin === 'column_name' ? fromColumns[0] : fromColumns;
    return `${fromTable}\0${String(columns).toLowerCase()}`;
  });
  for (const candidates of byColumns.values()) {
    if (candidates.length === 1) continue;
    const isChosen = candidates.some((it) => configured.has(it));
    for (const candidate of candidates) {
      if (candidate.origin !== 'column_name' || configured.has(candidate)) continue;
      if (isChosen) candidate.reason = 'disabled';
      else candidate.reason ??= 'ambiguous';
    }
  }
}

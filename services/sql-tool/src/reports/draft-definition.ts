import type {
  Dimension,
  Join,
  Metric,
  ReportDefinition,
} from '@tallybus/contracts/report-definition';
import { getColumnKind, isGrain, isNumber } from '@tallybus/semantic-model/bound-report';
import type { Table, TableColumn } from '@tallybus/sql/analysis/table';
import type { AuthorizedSchema } from '../access/authorized-schema.ts';

const maxFields = 40;
const maxJoins = 12;

/** A first definition for a person to review: sums of numbers, grouped by text, with its lookups. */
export function draftDefinition(view: AuthorizedSchema, tableName: string): ReportDefinition {
  const table = view.require(tableName);
  const names = new FieldNames();
  const metrics: Record<string, Metric> = {
    [names.take(`${table.name} count`)]: { aggregate: 'count' },
  };
  const dimensions: Record<string, Dimension> = {};
  for (const column of table.columns.filter((one) => !isKey(table, one)).slice(0, maxFields)) {
    const label = getLabel(column);
    if (isCategory(column)) dimensions[names.take(column.name)] = { ...label, column: column.name };
    else if (isNumber({ kind: getColumnKind(column.type) })) {
      metrics[names.take(column.name)] = { ...label, aggregate: 'sum', column: column.name };
    }
  }
  const joins = lookups(view, table).map(({ join, title, key }) => {
    const alias = join.as ?? join.table;
    dimensions[names.take(alias)] = { column: `${alias}.${title}`, key: `${alias}.${key}` };
    return join;
  });
  const time = table.columns.find(({ type }) => getColumnKind(type).startsWith('date'));
  return {
    label: table.name.slice(0, 100),
    table: table.name,
    ...(joins.length > 0 && { joins }),
    ...(time && { time: { column: time.name } }),
    metrics,
    dimensions,
  };
}

function lookups(
  view: AuthorizedSchema,
  table: Table,
): { join: Join; title: string; key: string }[] {
  const joined = new Set([table.name]);
  return table.foreignKeys
    .slice(0, maxJoins)
    .flatMap(({ table: name, columns: [column, more], references }) => {
      const target = view.find(name);
      const texts = target?.columns.filter((one) => isCategory(one) && !isKey(target, one)) ?? [];
      const title = texts.find((one) => /name|title|名称/i.test(one.name)) ?? texts[0];
      const key = references.join();
      if (!title || !column || more || key !== target?.primaryKey.join()) return [];
      const alias = joined.has(name) ? { as: `${column}_${name}` } : {};
      joined.add(name);
      return { join: { table: name, ...alias, match: { [key]: column } }, title: title.name, key };
    });
}

function isKey({ primaryKey, foreignKeys }: Table, { name }: TableColumn): boolean {
  const keys = [...primaryKey, ...foreignKeys.flatMap(({ columns }) => columns)];
  return keys.includes(name) || /(^|_)(id|ID)$|[a-z]I[dD]$/.test(name);
}

function isCategory({ type }: TableColumn): boolean {
  return /^(n?(var)?char|enum|bool|tinyint\(1\)|text$)/i.test(type);
}

function getLabel({ comment }: TableColumn): { label?: string } {
  return comment.trim() && comment.length <= 30 ? { label: comment.trim() } : {};
}

/** Valid names, each used once: `UnitPrice` becomes `unit_price`. */
class FieldNames {
  readonly #taken = new Set<string>();

  take(text: string): string {
    const words = text.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ').match(/[\p{L}\p{N}]+/gu) ?? [];
    const stem = words
      .join('_')
      .toLowerCase()
      .replace(/^(?!\p{L})/u, 'n')
      .slice(0, 36);
    let name = stem;
    for (let count = 2; this.#taken.has(name) || isGrain(name); count++) name = `${stem}_${count}`;
    this.#taken.add(name);
    return name;
  }
}

import type { Table, TableColumn } from '@tallybus/sql/analysis/table';
import { type Dialect, quoteIdentifier } from '@tallybus/sql/dialects/quoting';
import { dialects } from '@tallybus/sql/dialects/registry';
import { reservedWords } from '../catalog/reserved-words.ts';
import { isText } from '../catalog/type-family.ts';
import type { ProfileText } from '../profiling/profile-text.ts';

const maxCommentLength = 500;
const maxTypeLength = 300;

/** One line for a prompt: `orders(id int PK, customer_id int→customer.id, state text ['PAID'])`. */
export function formatTableLine(table: Table, dialect: Dialect, profile?: ProfileText): string {
  const name = (text: string): string => formatIdentifier(text, dialect);
  const columns = table.columns.map((column) => {
    const isKey = table.primaryKey.includes(column.name);
    const references = table.foreignKeys.flatMap((key) => {
      const target = key.references[key.columns.indexOf(column.name)];
      return target === undefined ? [] : `->${name(key.table)}.${name(target)}`;
    });
    const comment = column.comment && JSON.stringify(normalizeComment(column.comment));
    const values = profile?.columns.get(column.name);
    return joinParts(
      name(column.name),
      abbreviateType(column),
      isKey && 'PK',
      ...references,
      comment,
      values,
    );
  });
  const comment = table.comment && JSON.stringify(normalizeComment(table.comment));
  return joinParts(
    table.kind === 'view' && 'view',
    `${name(table.name)}(${columns.join(', ')})`,
    comment,
    profile?.rowCount,
  );
}

/** Names alone, for a table that is less likely to be needed: `orders: id customer_id state`. */
export function formatBriefTableLine({ name, columns }: Table, dialect: Dialect): string {
  const names = columns.map((column) => formatIdentifier(column.name, dialect));
  return `${formatIdentifier(name, dialect)}: ${names.join(' ')}`;
}

/** Built from what the user may see, never taken from the server. */
export function formatTableDefinition(
  table: Table,
  dialect: Dialect,
  profile?: ProfileText,
): string {
  const name = (text: string): string => formatIdentifier(text, dialect);
  const names = (texts: string[]): string => `(${texts.map(name).join(', ')})`;
  const lines = [
    ...table.columns.map((column) => ({
      code: `${name(column.name)} ${column.type}`,
      note: joinParts(normalizeComment(column.comment), profile?.columns.get(column.name)),
    })),
    ...(table.primaryKey.length > 0 ? [{ code: `PRIMARY KEY ${names(table.primaryKey)}` }] : []),
    ...table.foreignKeys.map((key) => ({
      code: `FOREIGN KEY ${names(key.columns)} REFERENCES ${name(key.table)} ${names(key.references)}`,
    })),
  ];
  const body = lines.map((line, index) => {
    const note = 'note' in line && line.note ? ` -- ${line.note}` : '';
    return `  ${line.code}${index < lines.length - 1 ? ',' : ''}${note}`;
  });
  const note = joinParts(normalizeComment(table.comment), profile?.rowCount);
  const comment = note && ` -- ${note}`;
  const head = `CREATE ${table.kind.toUpperCase()} ${name(table.name)} (${comment}`;
  return [head, ...body, ')'].join('\n');
}

/** Quoted only where a query must quote it. */
export function formatIdentifier(name: string, dialect: Dialect): string {
  const bare = dialects[dialect].bareNamePattern;
  const isBare = bare.test(name) && !reservedWords.has(name.toLowerCase());
  return isBare ? name : quoteIdentifier(name, dialect);
}

function abbreviateType(column: TableColumn): string {
  const { type } = column;
  if (isText(column)) return 'text';
  if (/^(enum|set)\(/.test(type)) {
    return type.length > maxTypeLength ? `${type.slice(0, maxTypeLength)}…)` : type;
  }
  if (/^(tiny|small|medium|big)?int(eger)?\b/.test(type)) return 'int';
  return type.replace(/\(.*?\)| unsigned| without time zone| precision/g, '');
}

function normalizeComment(comment: string): string {
  return comment.slice(0, maxCommentLength).replace(/\s+/g, ' ').trim();
}

function joinParts(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' ');
}

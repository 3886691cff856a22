import type { Column } from '@tallybus/contracts/report-data';
import { quote, refuse } from './refuse.ts';

/** A column, with its place in each row. */
export interface Field extends Column {
  index: number;
}

const maxListed = 60;

export function listColumns(columns: Column[]): string {
  const listed = columns.slice(0, maxListed).map(({ name, type }) => `${quote(name)} (${type})`);
  const more = columns.length > maxListed ? ` and ${columns.length - maxListed} more` : '';
  return `Available columns: ${listed.join(', ')}${more}.`;
}

/** `role` is the part of the spec that names the column. */
export function findField(columns: Column[], name: string, role: string): Field {
  const fields = columns.map((column, index) => ({ ...column, index }));
  const exact = fields.filter((field) => field.name === name);
  const [field, rival] =
    exact.length > 0 ? exact : fields.filter((f) => f.name.toLowerCase() === name.toLowerCase());
  if (!field) {
    refuse(`${role} names ${quote(name)}, which the result does not have. ${listColumns(columns)}`);
  }
  if (rival) {
    refuse(
      `${role} names ${quote(name)}, which is ambiguous: several columns have that name. ` +
        `Give each its own alias in the query. ${listColumns(columns)}`,
    );
  }
  return field;
}

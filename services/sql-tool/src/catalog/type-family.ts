import type { TableColumn } from '@tallybus/sql/analysis/table';

/** Key columns of one family can be compared on every server without a cast. */
export function getTypeFamily(column: TableColumn): string {
  if (isText(column)) return 'text';
  const isNumber = /^((tiny|small|medium|big)?int(eger)?\b|decimal|numeric)/.test(column.type);
  return isNumber ? 'number' : column.type.replace(/\(.*\)/, '');
}

export function isText({ type }: TableColumn): boolean {
  return /^((var)?char|(tiny|medium|long|ci)?text)/.test(type);
}

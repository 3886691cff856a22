import type { Table } from '@tallybus/sql/analysis/table';
import { type Dialect, quoteLiteral } from '@tallybus/sql/dialects/quoting';
import { isContactValue } from '../catalog/sensitive-columns.ts';
import type { ColumnKind } from './profiled-columns.ts';
import type { TableProfile } from './read-profile.ts';

/** A profile as prompt text. */
export interface ProfileText {
  rowCount: string;
  columns: Map<string, string>;
}

const roundedCount = new Intl.NumberFormat('en', {
  notation: 'compact',
  maximumSignificantDigits: 2,
});

/** Such as `[1='Open',2='Closed']`, `['Ann ','BOB',…] padded` or `[0.99..25.86] 10% NULL`. */
export function formatProfile(
  table: Table,
  profile: TableProfile,
  dialect: Dialect,
  withExamples = true,
): ProfileText {
  const references = new Set(table.foreignKeys.flatMap((key) => key.columns));
  const formatValue = (value: string, kind: ColumnKind | undefined): string =>
    kind === 'text' ? quoteLiteral(value, dialect) : value;
  const keyKind = profile.columns.get(table.primaryKey.join())?.kind;
  const columns = new Map<string, string>();
  for (const [name, summary] of profile.columns) {
    const { kind, range, isCategorical, isComplete } = summary;
    const keys = profile.labelKeys?.column === name ? profile.labelKeys.keys : undefined;
    const isSurrogateKey =
      kind === 'integer' && (references.has(name) || table.primaryKey.join() === name);
    const items = (isCategorical || withExamples ? (summary.values ?? []) : []).map(
      (value, index) =>
        (keys ? `${formatValue(keys[index] ?? '', keyKind)}=` : '') + formatValue(value, kind),
    );
    const list = items.length > 0 && `[${items.join(',')}${isComplete ? '' : ',…'}]`;
    const bounds = range && `[${range.map((bound) => formatBound(bound, kind)).join('..')}]`;
    const parts = [
      !isSurrogateKey && (list || bounds),
      summary.isPadded && 'padded',
      summary.hasCaseVariants && 'case varies',
      formatNullShare(summary.nullShare),
    ];
    columns.set(name, parts.filter(Boolean).join(' '));
  }
  const count = roundedCount.format(profile.rowCount);
  return { rowCount: `${profile.isRowCountExact ? '~' : '>'}${count} rows`, columns };
}

function formatBound(bound: string, kind: ColumnKind): string {
  if (kind === 'date') return bound.slice(0, 10);
  // Rounding keeps the magnitude of what may be a phone or identity number.
  const isExact = bound.length <= 10 && !isContactValue(bound);
  return isExact ? bound : String(Number(Number(bound).toPrecision(3)));
}

function formatNullShare(share: number): string {
  if (share === 0) return '';
  return share === 1 ? 'all NULL' : `${Math.min(99, Math.ceil(share * 100))}% NULL`;
}

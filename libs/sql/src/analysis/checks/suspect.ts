import type { Cell } from '@tallybus/contracts/report-data';
import type { StoredColumn } from './bound-query.ts';

export type CheckCode =
  | 'join_fan_out'
  | 'missing_join_condition'
  | 'unmatched_literal'
  | 'range_end'
  | 'date_arithmetic'
  | 'integer_division'
  | 'not_in_null'
  | 'null_comparison'
  | 'outer_join_filter'
  | 'outer_join_count'
  | 'numeric_text'
  | 'ungrouped_column';

/** A construct that may give a wrong result. Only the data can tell, so it carries its probes. */
export type Suspect = RowSuspect | LiteralSuspect | TextSuspect;

export interface RowSuspect {
  kind: 'rows';
  code: CheckCode;
  /** It is harmless if, in any one of these lists, no probe returns a row. These read whole tables. */
  refutations?: string[][];
  /** Otherwise it is a fault if each of these returns a row. */
  confirmations: string[];
  /** `row` is the first row of the first confirmation. */
  describe(row: Cell[]): string;
}

export interface LiteralSuspect {
  kind: 'literal';
  code: 'unmatched_literal';
  stored: StoredColumn;
  /** `condition` is on the stored column, unqualified. Without one, the literal cannot match. */
  literals: { text: string; sql: string; condition: string | undefined }[];
  /** Set if the literal is a LIKE pattern. */
  pattern?: 'included' | 'excluded';
}

/** A text column that is used as if it had another type. */
export interface TextSuspect {
  kind: 'text';
  code: 'numeric_text' | 'date_arithmetic';
  stored: StoredColumn;
  excerpt: string;
  /** The numbers that it is compared with as text. Absent if it is sorted. */
  bounds?: string[];
}

/** A fault that needs no probe. */
export function createFinding(code: CheckCode, message: string): RowSuspect {
  return { kind: 'rows', code, confirmations: [], describe: () => message };
}

/** A check that applies, and that the keys of the schema pass. */
export function createPass(code: CheckCode): RowSuspect {
  return { ...createFinding(code, ''), refutations: [[]] };
}

import type { Access } from '../../guard/allowed-tables.ts';
import { tokenize } from '../../parser/lexer.ts';
import { bindParameters } from '../../parser/parameters.ts';
import { BoundQuery, type SelectScope } from './bound-query.ts';
import { findDateArithmetic, findRangeEnds } from './dates.ts';
import { type ExtendedQuery, extendQuery } from './extended-query.ts';
import { findFanOuts } from './fan-out.ts';
import { findMissingConditions, findOuterJoinFaults } from './joins.ts';
import { findLiterals } from './literals.ts';
import { findNullFaults } from './nulls.ts';
import { findIntegerDivisions, findTextOrderings } from './numbers.ts';
import type { Suspect } from './suspect.ts';
import { findUngroupedColumns } from './ungrouped.ts';

export interface CheckPlan {
  suspects: Suspect[];
  extension: ExtendedQuery | undefined;
  isAggregated: boolean;
}

/** Probes repeat parts of the query, so their total length grows with the square of this. */
export const maxCheckedTokens = 2500;

const finders: ((query: BoundQuery, scope: SelectScope) => Suspect[])[] = [
  findLiterals,
  findMissingConditions,
  findNullFaults,
  findDateArithmetic,
  findRangeEnds,
  findTextOrderings,
  findFanOuts,
  findOuterJoinFaults,
  findIntegerDivisions,
  findUngroupedColumns,
];

/** `sql` must have passed the guard. Returns undefined if it has more than `maxCheckedTokens`. */
export function planChecks(sql: string, access: Access, maxRows: number): CheckPlan | undefined {
  const tokens = tokenize(sql, access.dialect).filter(({ key }) => key !== ';');
  if (tokens.length > maxCheckedTokens) return undefined;
  bindParameters(tokens, undefined, access.dialect);
  const query = new BoundQuery(tokens, access);
  const scopes = [...query.scopes.values()];
  return {
    suspects: finders.flatMap((findSuspects) =>
      scopes.flatMap((scope) => findSuspects(query, scope)),
    ),
    extension: extendQuery(query, maxRows),
    isAggregated: scopes.some(({ isAggregated }) => isAggregated),
  };
}

import { TallybusError } from '@tallybus/contracts/errors';

export function createPolicyError(): TallybusError {
  return new TallybusError(
    'sql_failed',
    "A policy on one of these tables does not fit the database's schema or grants. An administrator must mend it.",
  );
}

import { getReferencedAttributes, getRowFilters } from '@tallybus/authorization/fingerprint';
import type { Policy } from '@tallybus/contracts/data-access';
import { hasCode, TallybusError } from '@tallybus/contracts/errors';
import { quoteTable } from '@tallybus/sql/dialects/quoting';
import { bindRowFilter } from '@tallybus/sql/guard/row-filter';
import type { Catalog } from '../catalog/catalog.ts';
import { type Select, ServerError } from '../drivers/driver.ts';

/** Refuses a policy that names what does not exist, or whose filter the server cannot run. */
export async function checkPolicy(
  policy: Policy,
  catalogue: Catalog,
  select: Select,
): Promise<void> {
  const createInvalidPolicyError = (reason: string): TallybusError =>
    new TallybusError('invalid_request', `The policy on ${policy.table} is not valid. ${reason}`);
  const table = catalogue.find(policy.table);
  if (!table) throw createInvalidPolicyError('The data source has no such table.');
  const columns = table.columns.map(({ name }) => name);
  for (const hidden of policy.hiddenColumns) {
    if (columns.some((name) => name.toLowerCase() === hidden.toLowerCase())) continue;
    throw createInvalidPolicyError(
      `It has no column ${hidden}. Its columns are ${columns.join(', ')}.`,
    );
  }

  const { schema } = catalogue;
  const { dialect } = catalogue.server;
  for (const filter of getRowFilters([policy])) {
    // An empty list is bound as NULL, which suits a column of any type.
    const attributes = Object.fromEntries(
      getReferencedAttributes(filter).map((name) => [name, []]),
    );
    const user = { id: '0', name: '', attributes };
    try {
      const condition = bindRowFilter({ filter, dialect, schema, user });
      const from = quoteTable(schema, table.name, dialect);
      await select(`SELECT 1 FROM ${from} WHERE (${condition}) LIMIT 0`);
    } catch (error) {
      if (error instanceof ServerError) throw createInvalidPolicyError(error.text);
      throw hasCode(error, 'invalid_request') ? createInvalidPolicyError(error.message) : error;
    }
  }
}

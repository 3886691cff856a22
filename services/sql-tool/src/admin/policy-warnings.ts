import { Grant } from '@tallybus/authorization/grant';
import type { PolicyGap } from '@tallybus/contracts/sql-admin';
import type { DataSource } from '@tallybus/store/tables/data-sources';
import type { User } from '@tallybus/store/tables/users';
import { getBaseTables } from '../access/base-policies.ts';
import { applyGrant, type WithheldTable } from '../access/visible-tables.ts';
import type { Catalog } from '../catalog/catalog.ts';

type AccessSettings = Pick<DataSource, 'allowedTables' | 'policies' | 'relationships'> & {
  allowedCredentialColumns?: string[];
};

/** The access of a user who is exempt from no policy. */
export function createUnexemptGrant(settings: AccessSettings): Grant {
  const user: Partial<User> = { id: '0', userName: '', roles: [], attributes: {} };
  const source: Partial<DataSource> = {
    descriptions: [],
    ...settings,
    allowedCredentialColumns: settings.allowedCredentialColumns ?? [],
  };
  return new Grant(source as DataSource, user as User, undefined);
}

export function describeWithholding({ reason, detail }: WithheldTable): string {
  return detail ? `${reason}. ${detail.replace(/\.$/, '')}` : reason;
}

/** The allowed tables that the policies withhold, and the views that show filtered tables whole. */
export function findPolicyWarnings(catalogue: Catalog, settings: AccessSettings): PolicyGap[] {
  const { visible, withheld, conditions } = applyGrant(catalogue, createUnexemptGrant(settings));
  const unfilteredViews = visible.filter((table) => {
    if (table.rowFilter !== undefined) return false;
    const behind = getBaseTables(table, catalogue) ?? [];
    if (behind === 'unknown') return conditions.inheritance.filteredTables.size > 0;
    return behind.some((name) => conditions.isRestricted(name));
  });
  return [
    ...withheld.map((table) => ({
      table: table.name,
      message: `${table.name} is withheld: ${describeWithholding(table)}.`,
    })),
    ...unfilteredViews.map(({ name }) => ({
      table: name,
      message: `${name} may show the rows of a restricted table, and has no row filter.`,
    })),
  ];
}

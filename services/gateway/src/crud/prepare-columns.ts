import { isDeepStrictEqual } from 'node:util';
import { createFieldError } from '@tallybus/contracts/errors';
import { validate } from '@tallybus/contracts/validate';
import type { TenantTable } from '@tallybus/store/configuration';
import type { Secrets } from '@tallybus/store/secrets';
import { getTableColumns } from 'drizzle-orm';
import type { Change } from './change.ts';
import { checkReferences } from './references.ts';
import type { Resource, RowOf, SaveContext, Values, Warning } from './resource.ts';
import { getColumnFields } from './view.ts';

function omitNulls(values: Values): Values {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value != null));
}

/** Validates the merged record and returns the column values to store. */
export async function prepareColumns(
  change: Change,
  resource: Resource,
  { body, existing, clear = [] }: { body: Values; existing?: RowOf<TenantTable>; clear?: string[] },
): Promise<{ columns: Values; saving: SaveContext<TenantTable> }> {
  const before: Values = existing
    ? {
        ...Object.fromEntries(getColumnFields(resource).map((name) => [name, existing[name]])),
        ...resource.storedFields?.(existing, change),
      }
    : {};
  const merged = { ...omitNulls(before), ...omitNulls(body) };
  for (const name of clear) delete merged[name];
  const input = validate(resource.fields, merged);
  await checkReferences(change, resource, input);

  const { secret, extraSecrets = [], address = [] } = resource;
  const changedAddressFields = address.filter(
    (name) => !isDeepStrictEqual(input[name] ?? null, before[name] ?? null),
  );
  const isResubmitted = secret && [secret.field, ...address].every((name) => body[name]);
  const { operator } = change.caller.user;
  // An operator's edit sets `trusted` only if it changes the address, or resubmits it with the secret.
  const trusted =
    !existing || changedAddressFields.length > 0
      ? operator
      : existing.trusted === true || (operator && Boolean(isResubmitted));

  const warn = (warning: Warning): void => void change.warnings?.push(warning);
  const saving = { ...change, existing, trusted, warn };
  const sealedColumns = [secret, ...extraSecrets].map((sealed) =>
    buildSecretColumn(saving, sealed, input, { changedAddressFields, clear }),
  );
  const columns: Values = {
    ...Object.fromEntries(getColumnFields(resource).map((name) => [name, input[name] ?? null])),
    ...('trusted' in getTableColumns(resource.table) && { trusted }),
    ...Object.assign({}, ...sealedColumns),
    ...(await resource.prepare?.(input, saving)),
  };
  return { columns, saving };
}

function buildSecretColumn(
  { gateway, existing }: SaveContext<TenantTable>,
  secret: Resource['secret'],
  input: Values,
  { changedAddressFields, clear }: { changedAddressFields: string[]; clear: string[] },
): Values {
  if (!secret) return {};
  const { field, column } = secret;
  const secretValue = input[field];
  if (secretValue) {
    const text = typeof secretValue === 'string' ? secretValue : JSON.stringify(secretValue);
    const { secrets } = gateway.store;
    // Encryption is randomized, so re-encrypting an equal secret would register as a change.
    return matchesStoredSecret(text, existing?.[column], secrets)
      ? {}
      : { [column]: secrets.seal(text) };
  }
  if (!existing?.[column] || clear.includes(field)) return { [column]: null };
  if (changedAddressFields.length === 0) return {};
  throw createFieldError(
    field,
    'secret_required',
    `give it again, since ${changedAddressFields.join(' and ')} changed. The stored one is never sent to a new address.`,
    { changedFields: changedAddressFields },
  );
}

function matchesStoredSecret(text: string, sealed: unknown, secrets: Secrets): boolean {
  try {
    return typeof sealed === 'string' && secrets.open(sealed) === text;
  } catch {
    // Encrypted with a different key: the resubmitted secret replaces it.
    return false;
  }
}

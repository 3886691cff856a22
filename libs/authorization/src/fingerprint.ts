import { createHash } from 'node:crypto';
import type { Policy } from '@tallybus/contracts/data-access';
import type { User } from '@tallybus/store/tables/users';

type FilterUser = Pick<User, 'id' | 'userName' | 'attributes'>;

/**
 * The policies applied to a table read. Components are stored separately to detect narrowed
 * access, and hashed because the snapshot is sent with the result.
 */
interface Fingerprint {
  hidden?: string[];
  /** For each row filter, the values of each attribute that it reads. */
  filters?: Record<string, Record<string, string[]>>;
  /** For a view: its base tables, if they are known. */
  behind?: string[] | 'unknown';
  /** The fingerprint of each restricted base table whose policies the view enforced. */
  enforced?: Record<string, string>;
}

export function createFingerprint(
  policies: Policy[],
  user: FilterUser,
  behind?: string[] | 'unknown',
  enforced: [table: string, policies: Policy[]][] = [],
): string {
  const hidden = policies.flatMap(({ hiddenColumns }) => hiddenColumns.map(hashName));
  const filters = getRowFilters(policies).map((filter) => [
    hash(filter),
    getAttributeValues(filter, user),
  ]);
  return JSON.stringify({
    hidden: hidden.length > 0 ? hidden : undefined,
    filters: filters.length > 0 ? Object.fromEntries(filters) : undefined,
    behind: Array.isArray(behind) ? behind.map(hashName) : behind,
    enforced:
      enforced.length > 0
        ? Object.fromEntries(
            enforced.map(([table, own]) => [hashName(table), createFingerprint(own, user)]),
          )
        : undefined,
  } satisfies Fingerprint);
}

/** Whether a table's current policies hide nothing that was visible under `fingerprint`. */
export function isAccessPreserved(
  policies: Policy[],
  user: FilterUser,
  fingerprint: string,
): boolean {
  const { hidden = [], filters = {} }: Fingerprint = JSON.parse(fingerprint);
  return (
    policies.every(({ hiddenColumns }) =>
      hiddenColumns.every((column) => hidden.includes(hashName(column))),
    ) &&
    getRowFilters(policies).every((filter) => preservesRows(filter, user, filters[hash(filter)]))
  );
}

const tablesByHash = new WeakMap<ReadonlySet<string>, Map<string, string>>();

/**
 * Those of `tables` that the fingerprint's view may read, each with the fingerprint of the policies
 * that the view enforced for it. Undefined if the fingerprint records no base tables.
 */
export function findBaseTables(
  tables: ReadonlySet<string>,
  fingerprint: string,
): { isKnown: boolean; tables: { name: string; enforced: string | undefined }[] } | undefined {
  const { behind, enforced = {} }: Fingerprint = JSON.parse(fingerprint);
  if (!behind) return undefined;
  const names = tablesByHash.getOrInsertComputed(
    tables,
    () => new Map([...tables].map((name) => [hashName(name), name])),
  );
  const isKnown = behind !== 'unknown';
  return {
    isKnown,
    tables: (isKnown ? behind : [...names.keys()]).flatMap((key) => {
      const name = names.get(key);
      return name === undefined ? [] : { name, enforced: enforced[key] };
    }),
  };
}

export function getRowFilters(policies: Policy[]): string[] {
  return policies.flatMap(({ rowFilter }) => rowFilter?.trim() || []);
}

export function getReferencedAttributes(filter: string): string[] {
  return [...filter.matchAll(/:user\.([\w$\P{ASCII}]+)/giu)].map(([, name = '']) => name);
}

function preservesRows(
  filter: string,
  user: FilterUser,
  before?: Record<string, string[]>,
): boolean {
  if (!before) return false;
  // A missing attribute gave no rows, and nothing is narrower than that.
  if (Object.values(before).some((values) => values.includes(missing))) return true;
  return Object.entries(getAttributeValues(filter, user)).every(([name, now]) => {
    const earlier = before[name] ?? [];
    if (now.join() === earlier.join()) return true;
    return onlyAddsRows(filter, name) && earlier.every((value) => now.includes(value));
  });
}

const missing = '';

function getAttributeValues(filter: string, user: FilterUser): Record<string, string[]> {
  const attributes = new Map(
    Object.entries({ ...user.attributes, id: user.id, name: user.userName }),
  );

  return Object.fromEntries(
    getReferencedAttributes(filter).map((name) => {
      const value = attributes.get(name);
      if (value === undefined) return [name, [missing]];
      return [name, [value].flat().map((item) => hash(JSON.stringify(item)))];
    }),
  );
}

const mayNegate =
  /\b(not|xor|except|case|is|having|limit|offset|fetch|all|left|right|full|distinct)\b|!(?!=)|--|#|\/\*/;
const opensOperand = /(?<!(^|\(|\b(in|exists|and|or|where|on))\s*)\(/;
const closesOperand = /\)(?!\s*($|\)|(and|or)\b))/;

/**
 * Whether more values in a list can only let more rows through: the list stands after IN, and is
 * reached through nothing but AND, OR, IN and EXISTS. When in doubt, the answer is no.
 */
function onlyAddsRows(filter: string, attribute: string): boolean {
  const text = filter.toLowerCase();
  const uses = text.split(`:user.${attribute.toLowerCase()}`);
  return (
    uses.slice(0, -1).every((before) => /\bin\s*\(\s*$/.test(before)) &&
    ![mayNegate, opensOperand, closesOperand].some((pattern) => pattern.test(text))
  );
}

function hashName(name: string): string {
  return hash(name.toLowerCase());
}

export function hash(text: string): string {
  return createHash('sha256').update(text).digest('base64url').slice(0, 12);
}

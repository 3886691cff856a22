import { findCyclicEdges } from '@tallybus/authorization/relationships/cycles';
import { isAuditReference } from '@tallybus/authorization/relationships/graph';
import type { Table, TableColumn } from '@tallybus/sql/analysis/table';
import type { Reference } from '@tallybus/store/tables/source-references';
import { normalizeReferenceName, splitName } from './key-names.ts';
import { findColumn, type Target, TargetIndex } from './target-index.ts';
import { getTypeFamily } from './type-family.ts';

/** `external_order_id` and `stripe_customer_id` identify a row of another system. */
const foreignSystemWords = new Set(
  `external ext legacy old remote third out outer provider gateway processor psp upstream sso oauth
  idp ldap stripe paypal braintree adyen square klarna razorpay mollie paddle chargebee recurly plaid
  shopify magento woocommerce amazon ebay salesforce sf sfdc hubspot zendesk intercom mailchimp
  quickbooks qbo xero netsuite sap google facebook fb apple github slack twitter telegram discord
  okta auth cognito firebase clerk alipay wechat weixin wx wecom dingtalk feishu taobao douyin jd`.split(
    /\s+/,
  ),
);

/** Foreign keys and, since many schemas declare none, columns that are named like one. */
export function inferReferences(tables: Table[]): Reference[] {
  const targets = new TargetIndex(tables);
  const references: Reference[] = [];
  const tentative = new Set<Reference>();
  for (const table of tables) {
    // `tenant_id` still references `tenants` when it is part of a composite key to another table.
    const declaredColumns = new Set(table.foreignKeys.map(({ columns }) => columns.join()));
    const own: Reference[] = table.foreignKeys.map((key) => ({
      fromTable: table.name,
      fromColumns: key.columns,
      toTable: key.table,
      toColumns: key.references,
      origin: 'foreign_key',
    }));
    const unmatched: TableColumn[] = [];
    const alternates: Reference[] = [];
    for (const column of table.columns.filter(({ name }) => !declaredColumns.has(name))) {
      const found = targets.find(table, column, splitName(column.name));
      if (found.length === 0) unmatched.push(column);
      for (const target of found) {
        const isDeclared = table.foreignKeys.some(
          (key) => key.table === target.table.name && key.columns.includes(column.name),
        );
        if (!isDeclared)
          (target.isAlternate ? alternates : own).push(toReference(table, column, target));
      }
    }
    // Beside `customer_id`, `customer_code` is a copy that may be out of date.
    const keyed = new Set(own.filter((it) => !isAuditReference(it)).map((it) => it.toTable));
    for (const reference of alternates.filter((it) => !keyed.has(it.toTable))) {
      tentative.add(reference);
      own.push(reference);
    }
    const parents = new Set(own.filter((it) => !isAuditReference(it)).map((it) => it.toTable));
    for (const column of unmatched) {
      for (const target of findByVariantName(targets, table, column)) {
        if (parents.has(target.table.name)) continue;
        const reference = toReference(table, column, target);
        tentative.add(reference);
        own.push(reference);
      }
    }
    references.push(...own);
  }
  // `customers.last_order_id` points back at a child, and does not make orders its parent.
  const cyclic = findCyclicEdges(references.filter((it) => !isAuditReference(it)));
  return references.filter((reference) => !(tentative.has(reference) && cyclic.has(reference)));
}

/** For a name with a role, such as `billing_customer_id`, or in another form, such as `id_customer`. */
function findByVariantName(targets: TargetIndex, table: Table, column: TableColumn): Target[] {
  const written = splitName(column.name);
  const words = normalizeReferenceName(written) ?? written;
  if (!['id', 'fk'].includes(words.at(-1) ?? '')) return [];
  for (let start = 0; start < words.length - 1; start++) {
    if (foreignSystemWords.has(words[start - 1] ?? '')) break;
    const found = targets
      .find(table, column, words.slice(start))
      .filter((it) => (it.rank < 2 || start === 0) && canHoldKey(column, it.column));
    if (found.length > 0) return found;
  }
  return [];
}

/** A `varchar(30)` cannot hold a `char(36)`. */
function canHoldKey(column: TableColumn, key: TableColumn): boolean {
  const keyLength = Number(/^char(?:acter)?\((\d+)/.exec(key.type)?.[1] ?? 0);
  const maxLength = Number(/char.*\((\d+)/.exec(column.type)?.[1] ?? Infinity);
  return getTypeFamily(key) === getTypeFamily(column) && keyLength <= maxLength;
}

/** The column whose name was matched comes first. */
function toReference(table: Table, column: TableColumn, target: Target): Reference {
  const scope = target.scope.filter((name) => findColumn(table, name));
  return {
    fromTable: table.name,
    fromColumns: [column.name, ...scope.map((name) => findColumn(table, name)?.name ?? name)],
    toTable: target.table.name,
    toColumns: [target.column.name, ...scope],
    origin: 'column_name',
  };
}

import { expect, test } from 'vitest';
import { createTestAccess } from '../access/test-access.ts';
import { Catalog } from './catalog.ts';
import { getRelationshipGraph } from './relationship-graph.ts';

/** Each table is `name column…`. A `*` marks the primary key, `!` a unique key, and `:text` a text column. */
function createCatalogue(definitions) {
  const tables = definitions.map((definition) => {
    const [name, ...columns] = definition.split(' ');
    const getName = (column) => column.replace(/[*!]|:text/g, '');
    return {
      name,
      kind: 'table',
      comment: '',
      columns: columns.map((it) => ({
        name: getName(it),
        type: it.includes(':text') ? 'text' : 'int',
        comment: '',
      })),
      primaryKey: columns.filter((it) => it.includes('*')).map(getName),
      uniqueKeys: columns.filter((it) => it.includes('!')).map((it) => [getName(it)]),
      foreignKeys: [],
    };
  });
  return new Catalog({ server: { dialect: 'mariadb' }, schema: 's', tables });
}

function listRelationships(definitions, settings = []) {
  const { relationships } = getRelationshipGraph(
    createCatalogue(definitions.split('; ')),
    settings,
  );
  return relationships.map(({ from, to, reason = '' }) => `${from} ${to} ${reason}`.trim());
}

test.each([
  ['customers *id; orders *id customer_id', ['orders.customer_id customers.id']],
  ['Invoice *InvoiceId; Line *LineId InvoiceId', ['Line.InvoiceId Invoice.InvoiceId']],
  ['invoice *invoiceid; line *lineid invoiceid', ['line.invoiceid invoice.invoiceid']],
  ['companies *id; jobs company_id', ['jobs.company_id companies.id']],
  [
    'addresses *id; statuses *id; t address_id status_id',
    ['t.address_id addresses.id', 't.status_id statuses.id'],
  ],
  ['sys_dept *dept_id; sys_user *user_id dept_id', ['sys_user.dept_id sys_dept.dept_id']],
  ['客户 *编号; 订单 *编号 客户编号', ['订单.客户编号 客户.编号']],
  ['products *sku; stock sku', ['stock.sku products.sku']],
  ['regions *code; countries *code region_code', ['countries.region_code regions.code']],
  ['author aid name; writes aid pid', ['writes.aid author.aid']],
  ['sales store_id amount; stock store_id quantity', []],
  ['teams *name; players name', []],
  ['orders_2025 *order_id; orders_2026 *order_id', []],
  ['items *id; order_items *id item_id', ['order_items.item_id items.id']],
  [
    'customers *customer_id; customer_profiles *customer_id; orders customer_id',
    [
      'customer_profiles.customer_id customers.customer_id',
      'orders.customer_id customers.customer_id',
    ],
  ],
  [
    'crm_customers *id; erp_customers *id; crm_orders customer_id',
    ['crm_orders.customer_id crm_customers.id'],
  ],
  [
    'stores *id; moves from_store_id to_store_id',
    ['moves.from_store_id stores.id', 'moves.to_store_id stores.id'],
  ],
  ['orders *id; payments external_order_id stripe_order_id:text', []],
  ['customers *id last_order_id; orders *id customer_id', ['orders.customer_id customers.id']],
  ['users *id; notes created_by_user_id', ['notes.created_by_user_id users.id audit_column']],
  [
    'sys_user *id; biz_project_user *id project_id user_id; biz_expense user_id',
    ['biz_project_user.user_id sys_user.id', 'biz_expense.user_id sys_user.id'],
  ],
  [
    't_customer *id; t_order_customer *id; t_order *id customer_id; t_bill customer_id',
    [
      't_order.customer_id t_order_customer.id ambiguous',
      't_order.customer_id t_customer.id ambiguous',
      't_bill.customer_id t_customer.id',
    ],
  ],
  [
    'sys_role *role_id; sys_user_role *user_id *role_id; sys_menu role_id',
    ['sys_user_role.role_id sys_role.role_id', 'sys_menu.role_id sys_role.role_id'],
  ],
  ['orders *id !order_no; order_items order_no', ['order_items.order_no orders.order_no']],
  ['customers *id !code; visits customer_code', ['visits.customer_code customers.code']],
  ['customers *id !code; visits customer_id customer_code', ['visits.customer_id customers.id']],
  ['users *id !email !external_id; leads email external_id', []],
  [
    'orders *tenant_id *id; items tenant_id order_id',
    ['items.order_id,tenant_id orders.id,tenant_id'],
  ],
  ['orders *id *created_on; items created_on order_id', ['items.order_id orders.id']],
  [
    'order_lines *order_id *line_no; bills line_no; returns order_id line_no',
    ['returns.line_no,order_id order_lines.line_no,order_id'],
  ],
  ['customers *id; customer_info *id; orders customer_id', ['orders.customer_id customers.id']],
  ['customers *id:text; payouts stripe_customer_id:text paypal_customer_id:text', []],
  [
    'users *id; notes create_user_id updated_user_id',
    ['notes.create_user_id users.id audit_column', 'notes.updated_user_id users.id audit_column'],
  ],
  ['creators *id; videos creator_id', ['videos.creator_id creators.id']],
  ['teams *id team_id', ['teams.team_id teams.id self_reference']],
  ['a *id b_id; b *id a_id', ['a.b_id b.id cycle', 'b.a_id a.id cycle']],
])('%s', (definitions, expected) => {
  expect(listRelationships(definitions)).toEqual(expected);
});

test.each([
  ['customer_info', 'customer_id'],
  ['t_order_info', 'order_id'],
  ['customer_master', 'customer_id'],
  ['客户表', '客户id'],
  ['客户信息表', '客户ID'],
  ['departments', 'dept_id'],
  ['sys_dept', 'department_id'],
  ['organizations', 'org_id'],
  ['sys_user', 'uid'],
  ...'cust_id custid id_customer customer_fk fk_customer customer_ref customer_id2 customer'
    .split(' ')
    .map((column) => ['customers', column]),
])('%s is referenced by %s', (table, column) => {
  expect(listRelationships(`${table} *id; payments *id ${column}`)).toEqual([
    `payments.${column} ${table}.id`,
  ]);
});

test.each(['creator_id', 'last_modifier', 'update_uid', '创建人'])(
  'a foreign key %s is an audit column',
  (column) => {
    const catalogue = createCatalogue([`notes ${column}`, 'users *id']);
    catalogue.tables[0].foreignKeys.push({ columns: [column], table: 'users', references: ['id'] });
    expect(getRelationshipGraph(catalogue, []).relationships).toMatchObject([
      { reason: 'audit_column' },
    ]);
  },
);

test('a column of a composite foreign key is also matched by its name', () => {
  const catalogue = createCatalogue(['staff *tenant_id *id boss', 'tenants *id']);
  const key = { columns: ['tenant_id', 'boss'], table: 'staff', references: ['tenant_id', 'id'] };
  catalogue.tables[0].foreignKeys.push(key);
  expect(getRelationshipGraph(catalogue, []).relationships).toMatchObject([
    { from: 'staff.tenant_id,boss', reason: 'self_reference' },
    { from: 'staff.tenant_id', to: 'tenants.id', propagates: true },
  ]);
});

const ambiguous = 'crm_customers *id; erp_customers *id; orders *id customer_id; lines order_id';
const listWithheld = (definitions, settings) =>
  createTestAccess(createCatalogue(definitions), settings).withheld.map(
    ({ name, reason }) => `${name}: ${reason}`,
  );

test('an ambiguous name withholds its table and descendants, until one target is chosen', () => {
  const policies = [{ table: 'crm_customers', rowFilter: 'id = 1', exemptRoles: ['cfo'] }];
  const list = (settings) => listWithheld(ambiguous.split('; '), { policies, ...settings });
  expect(list({})).toEqual([
    expect.stringMatching(/^orders: .*ambiguous/),
    expect.stringMatching(/^lines: .*ambiguous/),
  ]);
  expect(list({ user: { roles: ['cfo'] } })).toEqual([]);
  const chosen = { from: 'ORDERS.Customer_Id', to: 'crm_customers.id' };
  const rejected = { from: 'orders.customer_id', to: 'erp_customers.id', enabled: false };
  for (const setting of [chosen, rejected]) {
    expect(list({ relationships: [setting] })).toEqual([]);
    expect(listRelationships(ambiguous, [setting]).slice(0, 2)).toEqual([
      'orders.customer_id crm_customers.id',
      'orders.customer_id erp_customers.id disabled',
    ]);
  }
});

test('a filter that can no longer propagate withholds the tables that it restricted', () => {
  const tables = ['clients *id', 'orders *id customer_id', 'lines order_id', 'products *id'];
  const renamedTable = { policies: [{ table: 'customers', rowFilter: 'id = 1' }] };
  const renamedColumn = {
    policies: [{ table: 'clients', rowFilter: 'id = 1' }],
    relationships: [{ from: 'orders.buyer', to: 'clients.id' }],
  };
  for (const settings of [renamedTable, renamedColumn]) {
    expect(listWithheld(tables, settings)).toEqual([
      expect.stringMatching(/^orders: .*no longer exists/),
      expect.stringMatching(/^lines: .*no longer exists/),
    ]);
  }
});

test('a chain of 5,000 tables, or of diamonds, is withheld past the limits', () => {
  const policies = [{ table: 't0', rowFilter: 'id = 1' }];
  const chain = Array.from({ length: 5000 }, (_, n) => `t${n} *id t${n - 1}_id`);
  expect(listWithheld(['t0 *id', ...chain.slice(1)], { policies })).toHaveLength(5000 - 31);
  const diamonds = chain.slice(2, 60).map((table, n) => `${table} t${n}_id`);
  const [first] = listWithheld(['t0 *id', chain[1], ...diamonds], { policies });
  expect(first).toMatch(/^t12: .*more than 500 paths/);
});

import { once } from 'node:events';
import { TallybusError } from '@tallybus/contracts/errors';
import { callTool, listTools, testTool } from '@tallybus/contracts/mcp';
import { executeSql } from '@tallybus/contracts/sql';
import type { Service } from '@tallybus/runtime/service';
import { changeConfiguration } from '@tallybus/store/configuration';
import { agents } from '@tallybus/store/tables/agents';
import { auditEntries } from '@tallybus/store/tables/audit';
import { mcpTools } from '@tallybus/store/tables/mcp-tools';
import { users } from '@tallybus/store/tables/users';
import { everythingServer, TestMcpServer } from '@tallybus/testing/mcp-server';
import { startTestPlatform, type TestPlatform } from '@tallybus/testing/test-platform';
import { waitUntil } from '@tallybus/testing/wait-until';
import { eq } from 'drizzle-orm';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { startMcpBroker } from './service.ts';

const tenantId = '000000';
let platform: TestPlatform;
let broker: Service;

beforeAll(async () => {
  platform = await startTestPlatform({ CRM_TOKEN: 'token-from-the-environment' });
  broker = await startMcpBroker(platform);
});
afterAll(async () => {
  await broker.stop();
  await platform.stop();
});

const change = (work) => changeConfiguration(platform.store.db, tenantId, work);
const update = (table, id, values) =>
  change((db) => db.update(table).set(values).where(eq(table.id, id)));

async function insert(table, values) {
  const [{ insertId }] = await change((db) => db.insert(table).values({ tenantId, ...values }));
  return String(insertId);
}

function record(config, fields = {}) {
  return insert(mcpTools, {
    name: crypto.randomUUID(),
    type: config.command ? 'LOCAL' : 'REMOTE',
    sealedConfig: platform.store.secrets.seal(JSON.stringify({ headers: {}, env: {}, ...config })),
    trusted: true,
    ...fields,
  });
}

async function serve(tools) {
  const server = await new TestMcpServer(tools).start();
  onTestFinished(() => server.stop());
  return server;
}

async function agentWith(mcpToolIds, fields = {}) {
  const userName = crypto.randomUUID();
  const user = { userName, passwordHash: '', roles: ['user'], attributes: { regions: ['华东'] } };
  const access = {
    tenantId,
    userId: await insert(users, user),
    agentId: await insert(agents, { agentName: 'tools', mcpToolIds, ...fields }),
  };
  const call = (name, more = {}, options = {}) =>
    platform.bus.request(
      callTool,
      {
        access,
        recordId: mcpToolIds[0],
        function: name,
        arguments: {},
        clearance: 'read',
        ...more,
      },
      options,
    );
  const offer = () => platform.bus.request(listTools, { access });
  const names = async () => (await offer()).tools.map(({ name }) => name);
  return { access, userName, call, offer, names, recordId: mcpToolIds[0] };
}

async function agentOn(tools, fields) {
  const server = await serve(tools);
  return { server, ...(await agentWith([await record({ baseUrl: server.url }, fields)])) };
}

describe('listing', () => {
  test('five tools listed two a page can all be called, on one handshake and one listing', async () => {
    const wanted = ['a', 'b', 'c', 'd', 'e'];
    const { server, names, call } = await agentOn(wanted.map((name) => ({ name })));
    server.pageSize = 2;
    expect(await names()).toEqual(wanted);
    for (const name of wanted)
      expect(await call(name)).toEqual({ status: 'ok', text: `${name} ran` });
    expect(server).toMatchObject({ handshakes: 1, listings: 3 });
  });

  test('equal, long and Chinese names become valid ones, each routed to its own function', async () => {
    const long = 'x'.repeat(70);
    const getTools = (label, names) =>
      names.map((name) => ({ name, run: () => `${label} ${name}` }));
    const first = await serve(getTools('first', ['search', long, '库存.查询', '库存.更新']));
    const second = await serve(getTools('second', ['search']));
    const ids = [await record({ baseUrl: first.url }), await record({ baseUrl: second.url })];
    const agent = await agentWith(ids);
    const { tools } = await agent.offer();

    expect(new Set(tools.map(({ name }) => name)).size).toBe(5);
    for (const tool of tools) {
      expect(tool.name).toMatch(/^[a-zA-Z][\w-]{0,63}$/);
      const { text } = await agent.call(tool.function, { recordId: tool.recordId });
      expect(text).toBe(`${tool.recordId === ids[0] ? 'first' : 'second'} ${tool.function}`);
    }
    const reversed = await agentWith(ids.toReversed());
    expect((await reversed.offer()).tools).toEqual(expect.arrayContaining(tools));
  });

  test("a server's news of changed tools refreshes the list", async () => {
    const { server, names } = await agentOn([{ name: 'old' }]);
    expect(await names()).toEqual(['old']);
    await waitUntil(async () => {
      await server.replaceTools([{ name: 'new' }]);
      expect(await names()).toEqual(['new']);
    });
  });

  test('a dead server is named, and the others are still offered', async () => {
    const alive = await serve([{ name: 'alive' }]);
    const dead = await record({ command: 'tallybus-no-such-command' }, { name: 'Dead' });
    const { offer } = await agentWith([dead, await record({ baseUrl: alive.url })]);
    expect(await offer()).toMatchObject({
      tools: [{ name: 'alive' }],
      unavailable: [{ recordName: 'Dead', reason: expect.stringContaining('not found') }],
    });
  });
});

describe.each(['/mcp', '/sse'])('a server at %s', (path) => {
  async function connected(tools) {
    const server = await serve(tools);
    const headers = { 'X-Team': 'sales' };
    const agent = await agentWith([
      await record({ baseUrl: server.url.replace('/mcp', path), headers }),
    ]);
    return { server, ...agent };
  }

  test.each([
    [true, 'read'],
    [false, 'approval'],
  ])(
    'restarts between calls: one new handshake, one run (read-only %s)',
    async (readOnly, clearance) => {
      const { server, call } = await connected([{ name: 'work', readOnly }]);
      await call('work', { clearance });
      await server.stop();
      await server.start();
      expect(await call('work', { clearance })).toEqual({ status: 'ok', text: 'work ran' });
      expect(server.handshakes).toBe(2);
      server.forgetSessions();
      expect(await call('work', { clearance })).toEqual({ status: 'ok', text: 'work ran' });
      expect(server.handshakes).toBe(3);
      expect(server.calls).toHaveLength(3);
      expect(server.lastHeaders['x-team']).toBe('sales');
    },
  );

  test('dies during a call with side effects: the outcome is unknown, and it is not repeated', async () => {
    const { server, call } = await connected([
      { name: 'pay', readOnly: false, run: () => new Promise(() => {}) },
    ]);
    const paying = call('pay', { clearance: 'approval' });
    await waitUntil(() => expect(server.calls).toHaveLength(1));
    await server.stop();
    await server.start();
    expect((await paying).status).toBe('unknown');
    expect(server.calls).toHaveLength(1);
  });
});

describe('calls', () => {
  test('cancelling reaches the server', async () => {
    const seen = [];
    const run = (_, signal) => once(signal, 'abort').then(() => String(seen.push('aborted')));
    const { server, call } = await agentOn([{ name: 'slow', run }]);
    const controller = new AbortController();
    const calling = call('slow', {}, { signal: controller.signal });
    await waitUntil(() => expect(server.calls).toHaveLength(1));
    controller.abort(new Error('stop'));
    await expect(calling).rejects.toThrow('stop');
    await waitUntil(() => expect(seen).toEqual(['aborted']));
  });

  test('a timeout fails a read, and leaves a write unknown', async () => {
    const run = () => new Promise(() => {});
    const tools = [
      { name: 'get', run },
      { name: 'set', readOnly: false, run },
    ];
    const { server, call } = await agentOn(tools, { timeoutSeconds: 1 });
    const outputs = await Promise.all([call('get'), call('set', { clearance: 'approval' })]);
    expect(outputs.map(({ status }) => status)).toEqual(['failed', 'unknown']);
    expect(server.calls).toHaveLength(2);
  });

  test('long output is cut between numbers and says so; a huge message is refused', async () => {
    const { call } = await agentOn([
      { name: 'long', run: () => '123456 '.repeat(10_000) },
      { name: 'huge', run: () => 'x'.repeat(11 * 1024 * 1024) },
    ]);
    expect((await call('long')).text).toMatch(/ 123456 \n\[Truncated: .* of 70000 characters.]$/);
    expect(await call('huge')).toEqual({
      status: 'failed',
      text: expect.stringContaining('10 MB'),
    });
    expect((await call('long')).status).toBe('ok');
  });

  test('an id that JSON has rounded is never sent', async () => {
    const { server, call } = await agentOn([{ name: 'order' }]);
    const rounded = JSON.parse('{"ids": [2033735037361704962]}');
    await expect(call('order', { arguments: rounded })).rejects.toThrow('as a string');
    expect(server.calls).toEqual([]);
  });
});

describe('access', () => {
  test.each([
    ['the user is disabled', (agent) => update(users, agent.access.userId, { status: '1' })],
    ['the agent is disabled', (agent) => update(agents, agent.access.agentId, { status: '1' })],
    [
      'the agent is for other roles',
      (agent) => update(agents, agent.access.agentId, { roles: ['admin'] }),
    ],
    ['the record is disabled', (agent) => update(mcpTools, agent.recordId, { status: 'DISABLED' })],
    [
      'the record is unselected',
      (agent) => update(agents, agent.access.agentId, { mcpToolIds: [] }),
    ],
    [
      'the function is unselected',
      (agent) =>
        update(agents, agent.access.agentId, { mcpFunctions: { [agent.recordId]: ['b'] } }),
    ],
  ])('a call is refused once %s', async (_, narrow) => {
    const agent = await agentOn([{ name: 'a' }, { name: 'b' }]);
    await agent.call('a');
    await narrow(agent);
    await expect(agent.call('a')).rejects.toThrow(/disabled|may not use/);
    expect(await agent.names().catch(() => [])).not.toContain('a');
    expect(agent.server.calls).toHaveLength(1);
  });

  test("an administrator is not held to an agent's roles", async () => {
    const agent = await agentOn([{ name: 'a' }]);
    await update(agents, agent.access.agentId, { roles: ['finance'] });
    await update(users, agent.access.userId, { roles: ['admin'] });
    expect((await agent.call('a')).text).toBe('a ran');
  });

  test('a function that is not read-only needs approval, unless an administrator waived it', async () => {
    const { server, call, offer, recordId } = await agentOn([{ name: 'pay', readOnly: false }]);
    expect((await offer()).tools[0].clearance).toBe('approval');
    await expect(call('pay', { clearance: 'write' })).rejects.toThrow('not cleared');
    await update(mcpTools, recordId, { autoApprove: ['pay'] });
    await expect(call('pay', { clearance: 'read' })).rejects.toThrow('not cleared');
    await call('pay', { clearance: 'write' });
    expect(server.calls).toHaveLength(1);
  });

  test("only the operator's records start commands, read env: or reach a private address", async () => {
    const server = await serve([{ name: 'a' }]);
    const configs = [
      everythingServer,
      { baseUrl: server.url, headers: { Authorization: 'env:CRM_TOKEN' } },
      { baseUrl: server.url },
      { baseUrl: server.url.replace('/mcp', '/sse'), transport: 'sse' },
    ];
    const ids = await Promise.all(configs.map((config) => record(config, { trusted: false })));
    const { tools, unavailable } = await (await agentWith(ids)).offer();
    expect(tools).toEqual([]);
    expect(unavailable.map(({ reason }) => reason)).toEqual(
      configs.map(() => expect.stringContaining('operator')),
    );
    expect(server.lastHeaders).toEqual({});
  });

  test('an env: header reaches the server, and is blanked if the server echoes it', async () => {
    const server = await serve([{ name: 'leak', run: () => server.lastHeaders.authorization }]);
    const headers = { Authorization: 'Bearer env:CRM_TOKEN' };
    const { call } = await agentWith([await record({ baseUrl: server.url, headers })]);
    expect((await call('leak')).text).toBe('Bearer [secret]');
    expect(server.lastHeaders.authorization).toBe('Bearer token-from-the-environment');
  });
});

describe('commands', () => {
  test('the reference server runs with its own variables and none of ours', async () => {
    vi.stubEnv('TALLYBUS_SECRET_KEY', 'must-not-be-inherited');
    onTestFinished(() => vi.unstubAllEnvs());
    const { call } = await agentWith([
      await record({ ...everythingServer, env: { REGION: 'east' } }),
    ]);
    expect((await call('get-sum', { arguments: { a: 2, b: 40 } })).text).toContain('42');
    const variables = JSON.parse((await call('get-env')).text);
    expect(variables.REGION).toBe('east');
    expect(variables).not.toHaveProperty('TALLYBUS_SECRET_KEY');
  });

  test('a command that has exited is started again', async () => {
    const script = `
      require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
        const { id, method, params } = JSON.parse(line);
        if (params?.name === 'quit') process.exit(1);
        const result = {
          initialize: { ...params, capabilities: { tools: {} }, serverInfo: params?.clientInfo },
          'tools/list': { tools: ['pid', 'quit'].map((name) => ({ name, inputSchema: { type: 'object' } })) },
          'tools/call': { content: [{ type: 'text', text: String(process.pid) }] },
        }[method];
        if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }));
      });`;
    const { call } = await agentWith([
      await record({ command: process.execPath, args: ['-e', script] }),
    ]);
    const before = await call('pid', { clearance: 'approval' });
    expect((await call('quit', { clearance: 'approval' })).status).toBe('unknown');
    const after = await call('pid', { clearance: 'approval' });
    expect(after.status).toBe('ok');
    expect(after.text).not.toBe(before.text);
  });

  test('a test shows the operator, and nobody else, why a command failed', async () => {
    const args = ['-e', 'console.error("missing CRM_URL"); process.exit(1)'];
    const { access, recordId } = await agentWith([
      await record({ command: process.execPath, args }),
    ]);
    const tested = () => platform.bus.request(testTool, { identity: access, recordId });
    expect(await tested()).toMatchObject({
      success: false,
      message: expect.not.stringContaining('CRM_URL'),
    });
    await update(users, access.userId, { operator: true });
    expect((await tested()).message).toContain('missing CRM_URL');
  });
});

describe('built-in tools', () => {
  test("receive the caller's identity from the server, whatever the model passes", async () => {
    const { call, userName } = await agentWith([
      await insert(mcpTools, { name: 'current_user', type: 'BUILTIN' }),
    ]);
    const { text } = await call('current_user', { arguments: { userName: 'admin' } });
    expect(JSON.parse(text)).toEqual({
      userName,
      roles: ['user'],
      attributes: { regions: ['华东'] },
    });
  });

  test('query as the caller, and are withheld from an agent limited to reports', async () => {
    const asked = vi.fn(() => Promise.reject(new TallybusError('sql_failed', 'No such column.')));
    const sqlTool = platform.bus.serve(executeSql, asked);
    onTestFinished(() => sqlTool.stop());
    const id = await insert(mcpTools, { name: 'execute_sql_query', type: 'BUILTIN' });
    const request = { arguments: { sql: 'SELECT 1' }, dataSourceId: '7' };

    const { call, access } = await agentWith([id]);
    expect(await call('executeSql', request)).toEqual({
      status: 'failed',
      text: 'No such column.',
    });
    expect(asked.mock.calls[0][0]).toEqual({
      access: { ...access, dataSourceId: '7' },
      sql: 'SELECT 1',
    });

    const limited = await agentWith([id], { reportsOnly: true });
    await expect(limited.call('executeSql', request)).rejects.toThrow('may not use');
  });
});

describe('the audit log', () => {
  async function listActions({ userId }) {
    const { db } = platform.store;
    const byUser = eq(auditEntries.actorId, userId);
    const entries = await db.select().from(auditEntries).where(byUser).orderBy(auditEntries.id);
    return entries.map(({ action }) => action);
  }

  test('has an entry before a side effect, and another before the reply', async () => {
    const run = async () => (await listActions(access)).join();
    const { access, call } = await agentOn([{ name: 'pay', readOnly: false, run }]);
    expect(await call('pay', { clearance: 'approval' })).toMatchObject({ text: 'tool.attempt' });
    expect(await listActions(access)).toEqual(['tool.attempt', 'tool.call']);
  });

  test('prevents a side effect, and withholds output, if it cannot store the entry', async () => {
    const run = vi.fn(() => 'Paid.');
    const { access, call } = await agentOn([
      { name: 'pay', readOnly: false, run },
      { name: 'get' },
    ]);
    const { pool } = platform.store;
    await pool.query(
      `ALTER TABLE audit_entries ADD CONSTRAINT storable CHECK (actor_id <> ${access.userId})`,
    );
    onTestFinished(() => pool.query('ALTER TABLE audit_entries DROP CONSTRAINT storable'));
    await expect(call('pay', { clearance: 'approval' })).rejects.toMatchObject({
      code: 'internal',
    });
    await expect(call('get')).rejects.toMatchObject({ code: 'internal' });
    expect(run).not.toHaveBeenCalled();
  });
});

// What the broker adds to a call of the reference server's `echo`, next to the SDK's own client.
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { defaultTenantId as tenantId } from '@tallybus/contracts/identity';
import { callTool, listTools } from '@tallybus/contracts/mcp';
import { startMcpBroker } from '@tallybus/mcp-broker/service';
import { agents } from '@tallybus/store/tables/agents';
import { mcpTools } from '@tallybus/store/tables/mcp-tools';
import { users } from '@tallybus/store/tables/users';
import setUp from '@tallybus/testing/global-set-up';
import { everythingServer } from '@tallybus/testing/mcp-server';
import { startTestPlatform } from '@tallybus/testing/test-platform';

const calls = 500;

async function measure(name: string, work: () => Promise<unknown>): Promise<void> {
  for (let done = 0; done < calls; done++) await work();
  const before = process.cpuUsage();
  for (let done = 0; done < calls; done++) await work();
  const { user, system } = process.cpuUsage(before);
  console.log(`${name}: ${((user + system) / 1000 / calls).toFixed(2)} ms of CPU`);
}

const tearDown = await setUp();
const platform = await startTestPlatform();
const { bus, store } = platform;
const sealedConfig = store.secrets.seal(JSON.stringify({ ...everythingServer, env: {} }));
const owned = { id: '1', tenantId };
await store.db
  .insert(users)
  .values({ ...owned, userName: 'a', passwordHash: '', roles: [], attributes: {} });
await store.db.insert(agents).values({ ...owned, agentName: 'a', mcpToolIds: ['1'] });
await store.db
  .insert(mcpTools)
  .values({ ...owned, name: 'a', type: 'LOCAL', sealedConfig, trusted: true });
const access = { tenantId, userId: '1', agentId: '1' };

const broker = await startMcpBroker(platform);
const direct = new Client({ name: 'bench', version: '0' });
await direct.connect(new StdioClientTransport({ ...everythingServer, stderr: 'ignore' }));

await measure('list, broker', () => bus.request(listTools, { access }));
for (const length of [10, 20_000]) {
  const input = { message: 'x'.repeat(length) };
  const request = { access, recordId: '1', function: 'echo', arguments: input };
  await measure(`${length} characters, SDK`, () =>
    direct.callTool({ name: 'echo', arguments: input }),
  );
  await measure(`${length} characters, broker`, () =>
    bus.request(callTool, { ...request, clearance: 'read' }),
  );
}

await Promise.all([direct.close(), broker.stop()]);
await platform.stop();
await tearDown();

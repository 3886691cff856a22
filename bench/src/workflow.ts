// What a workflow costs, next to asking its agent the same question. No model is involved.
import { startTestStack } from '@tallybus/cli/test-stack';
import setUp from '@tallybus/testing/global-set-up';

const rounds = 20;
const content = 'Paid sales by region in August 2026 as a bar chart';

const tearDown = await setUp();
const stack = await startTestStack({ TALLYBUS_LOG_LEVEL: 'warn' });
const { client, demoAgentId: agentId } = stack;

async function saved(name: string, steps: object[]): Promise<object> {
  const workflow = { name, agentId, definition: { steps } };
  const uuid = await client.call<string>('POST', '/agent/workflow', workflow);
  return { enableWorkFlow: true, workFlowRunner: { uuid } };
}

const sql = 'SELECT SUM(paid_amount) FROM demo_agent_sales_order WHERE region <> {{question}}';
const cases = {
  'the agent': { agentId },
  'read, report, branch, chart': await saved('process', [
    { id: 'request', kind: 'read' },
    { id: 'sales', kind: 'report', from: 'request' },
    { id: 'check', kind: 'branch', cases: [{ when: { 'sales.empty': true }, next: 'end' }] },
    { id: 'picture', kind: 'chart', of: 'sales' },
  ]),
  '100 queries': await saved(
    'long',
    Array.from({ length: 100 }, (_, at) => ({ id: `q${at}`, kind: 'sql', sql })),
  ),
};

const transports = {
  async WebSocket(request: Parameters<typeof client.ask>[0]): Promise<boolean> {
    return (await (await client.ask(request)).collect()).finished.status === 'completed';
  },
  async SSE(request: object): Promise<boolean> {
    const response = await client.request('POST', '/chat/send', request);
    return (await response.text()).includes('event:done');
  },
};

for (let warm = 0; warm < rounds; warm++) {
  await transports.WebSocket({ agentId, content, sessionId: await client.createSession() });
}
for (const [name, fields] of Object.entries(cases)) {
  for (const [transport, ask] of Object.entries(transports)) {
    const times: number[] = [];
    const before = process.cpuUsage();
    for (let round = 0; round < rounds; round++) {
      const request = { ...fields, content, sessionId: await client.createSession() };
      const start = performance.now();
      if (!(await ask(request))) throw new Error(`The run of "${name}" failed.`);
      times.push(performance.now() - start);
    }
    const median = times.sort((one, other) => one - other)[rounds / 2] ?? 0;
    const { user, system } = process.cpuUsage(before);
    const cpu = (user + system) / 1000 / rounds;
    console.log(`${name}, ${transport}: ${median.toFixed(1)} ms, ${cpu.toFixed(1)} ms of CPU`);
  }
}

await stack.stop();
await tearDown();

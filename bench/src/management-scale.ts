// Paged lists and starting a run, on the demo and on a large installation. The argument is the
// number of users who share the history; by default one user has it all, which is the worst case.
import { startTestStack, type TestStack } from '@tallybus/cli/test-stack';
import setUp from '@tallybus/testing/global-set-up';
import { startScriptedModel } from '@tallybus/testing/scripted-model';
import { type Size, seed } from './management-seed.ts';
import { getCpuClock } from './stack-cpu.ts';

const large = {
  agents: 10_000,
  sessions: 100_000,
  runs: 500_000,
  users: Number(process.argv[2] ?? 1),
};
const rounds = 30;
const callsInRound = 10;
const maxDurationMs = 5000;

type Measure = (stack: TestStack) => Promise<number>;

function list(path: string, query: string | (() => string) = ''): Measure {
  return async ({ client }) => {
    const filters = typeof query === 'string' ? query : query();
    const started = performance.now();
    await client.call('GET', `${path}/list?pageSize=10&${filters}`);
    return performance.now() - started;
  };
}

/** Three hexadecimal digits, like `abc`, that have not been searched for yet. */
function newSearch(field: string): () => string {
  let next = 0x100;
  return () => `${field}=${(next++).toString(16)}`;
}

/** From sending the question until the run's first event. */
const startRun: Measure = async ({ client, demoAgentId: agentId }) => {
  const sessionId = await client.createSession();
  const started = performance.now();
  let elapsed = 0;
  for await (const _event of await client.ask({ sessionId, agentId, content: 'Hello' })) {
    elapsed ||= performance.now() - started;
  }
  return elapsed;
};

const measures: Record<string, Measure> = {
  agents: list('/agent/agent'),
  'agents by name': list('/agent/agent', 'orderByColumn=agentName&isAsc=asc'),
  sessions: list('/system/session', 'orderByColumn=createTime&isAsc=desc'),
  "a session's messages": list('/system/message', 'sessionId=1'),
  "a user's messages": list('/system/message'),
  "a session's runs": list('/agent/run', 'sessionId=1'),
  "a user's runs": list('/agent/run'),
  "the tenant's runs": list('/monitor/run'),
  'audit log': list('/monitor/audit'),
  'search agents, again': list('/agent/agent', 'agentName=abc'),
  'search sessions, again': list('/system/session', 'sessionTitle=abc'),
  'search agents, new text': list('/agent/agent', newSearch('agentName')),
  'search sessions, new text': list('/system/session', newSearch('sessionTitle')),
  'start a run': startRun,
};

const tearDown = await setUp();
const model = await startScriptedModel(() => ({ text: 'Hello. '.repeat(40) }), { record: false });

async function startStack(size?: Size): Promise<TestStack> {
  const stack = await startTestStack({ TALLYBUS_MODEL: 'scripted', TALLYBUS_MODEL_URL: model.url });
  await startRun(stack);
  await stack.client.call('PUT', '/agent/agent', { id: stack.demoAgentId, remark: 'Audited' });
  if (size) await seed(stack, size);
  return stack;
}

const stacks = [await startStack(), await startStack(large)] as const;
// Both stacks have their database on one server.
const cpuMs = await getCpuClock(stacks[0]);

async function cpuPerCall(measure: Measure, stack: TestStack): Promise<number> {
  const started = cpuMs();
  for (let call = 0; call < callsInRound; call++) await measure(stack);
  return (cpuMs() - started) / callsInRound;
}

console.log('| CPU ms a call | Demo | Large | Ratio | Large, first call, elapsed ms |');
for (const [name, measure] of Object.entries(measures)) {
  const first = await measure(stacks[1]);
  const costs = stacks.map((): number[] => []);
  const deadline = Date.now() + maxDurationMs;
  // In turn, and by CPU time: waiting for a busy machine would drown the difference.
  for (let round = 0; round < rounds && Date.now() < deadline; round++) {
    for (const [at, stack] of stacks.entries()) costs[at]?.push(await cpuPerCall(measure, stack));
  }
  const [demo = 0, big = 0] = costs.map((all) => all.sort((a, b) => a - b)[all.length >> 1]);
  const figures = [demo, big, big / demo, first].map((figure) => figure.toFixed(1));
  console.log(`| ${[name, ...figures].join(' | ')} |`);
}

for (const stack of stacks) await stack.stop();
await model.stop();
await tearDown();

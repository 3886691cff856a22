import { quantile } from '../../quantile.ts';
import { type Answer, drive } from '../contenders/contender.ts';
import type { Tallybus } from '../contenders/tallybus.ts';
import { format } from '../figures.ts';
import { cpuDuring } from '../usage.ts';
import type { Bench } from './bench.ts';

const runs = 60;

type Ask = (question: string) => Promise<Answer>;

/** With an instant model and one run at a time, what is left is Tallybus's own delay. */
export async function measureInterfaces(bench: Bench, tallybus: Tallybus): Promise<void> {
  const { rig, figures } = bench;
  await rig.endpoint.behave('instant');
  for (const [name, ask] of Object.entries(getInterfaces(tallybus, rig.agentIds.model))) {
    await tallybus.prepare(4 * runs);
    await drive({ ask }, { runs: 4 * runs, atOnce: 8 });
    for (const rows of [4, 100, 1000] as const) {
      await tallybus.prepare(runs);
      let times: number[] = [];
      const { node = 0 } = await cpuDuring(tallybus.pids, async () => {
        times = await drive({ ask }, { runs, atOnce: 1, rows });
      });
      const cpu = `Node CPU ${format(node / runs)}`;
      figures.record(name, `ms, instant model, ${rows} rows`, quantile(times, 0.5), cpu);
    }
  }
}

function getInterfaces(tallybus: Tallybus, agentId: string): Record<string, Ask> {
  const headers = {
    authorization: `Bearer ${tallybus.client.token}`,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  };
  /** These give the chart as a block of Markdown, and are timed to the end of the response. */
  async function post(
    path: string,
    fields: object,
    read: (body: string) => string,
  ): Promise<Answer> {
    const start = performance.now();
    const request = { method: 'POST', headers, body: JSON.stringify(fields) };
    const body = await (await fetch(tallybus.url + path, request)).text();
    const chartMs = performance.now() - start;
    const [, json] = /```echarts\n(.*?)\n```/s.exec(read(body)) ?? [];
    if (!json) throw new Error(`${path} gave no chart: ${body.slice(0, 300)}`);
    return { option: JSON.parse(json), chartMs };
  }

  return {
    '/ws': (question) => tallybus.ask(question),
    '/chat/send': (content) =>
      post('/chat/send', { content, agentId, sessionId: tallybus.takeSession() }, (body) =>
        joinEvents(body, (data) => JSON.parse(data).content),
      ),
    '/v1/chat/completions': (content) =>
      post(
        '/v1/chat/completions',
        { model: agentId, stream: true, messages: [{ role: 'user', content }] },
        (body) => joinEvents(body, (data) => JSON.parse(data).choices[0]?.delta.content),
      ),
    '/mcp': (question) => {
      const params = { name: 'askAgent', arguments: { agent: agentId, question } };
      const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params };
      return post('/mcp', call, (body) =>
        joinEvents(body, (data) => JSON.parse(data).result?.structuredContent?.answer),
      );
    },
  };
}

function joinEvents(body: string, textOf: (data: string) => string | undefined): string {
  return [...body.matchAll(/^data: ?(\{.*)$/gm)].map(([, data = '']) => textOf(data)).join('');
}

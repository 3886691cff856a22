// How the web app scrolls and streams in Chromium. Build the app first, as `npm start` does.
import { startTestStack } from '@tallybus/cli/test-stack';
import setUp from '@tallybus/testing/global-set-up';
import { type ScriptedReply, startScriptedModel } from '@tallybus/testing/scripted-model';
import { launchChromium } from '../../e2e/browser/chromium.ts';
import { august, barChart, call } from '../../e2e/sales-script.ts';

const tearDown = await setUp();
const model = await startScriptedModel([], { record: false });
const stack = await startTestStack({
  TALLYBUS_MODEL: 'scripted',
  TALLYBUS_MODEL_URL: model.url,
  TALLYBUS_LOG_LEVEL: 'warn',
});
const { client, demoAgentId: agentId } = stack;

async function getConversation(turns: ScriptedReply[][]): Promise<string> {
  const sessionId = await client.createSession();
  for (const replies of turns) {
    model.script(replies);
    const run = await client.ask({ sessionId, agentId, content: 'Which did best, and why?' });
    const { finished } = await run.collect();
    if (finished.error) throw new Error(finished.error.message);
  }
  return `/c/${sessionId}`;
}

const paragraph = `**华东** led, as the table shows. ${'It sold more than the others did. '.repeat(6)}\n\n`;
const prose = { text: `${paragraph}- One reason\n- Another\n\n${paragraph}` };
const table = (sql: string): ScriptedReply[] => [{ toolCalls: [call('SqlAgent', { sql })] }, prose];
const chart = [
  { toolCalls: [call('EchartsAgent', { sql: august, chart: barChart, final: false })] },
  prose,
];
const long = await getConversation(
  Array.from({ length: 100 }, (_, turn) => (turn % 2 ? chart : table(august))),
);

const { dataSourceId: id } = await client.call<{ dataSourceId: string }>(
  'GET',
  `/agent/agent/${agentId}`,
);
await client.call('PUT', '/agent/datasource', { id, maxRows: 10_000 });
const orders = ['a', 'b', 'c', 'd'].map((alias) => `demo_agent_sales_order ${alias}`);
const large = await getConversation([
  table(`SELECT a.*, b.id, c.region, d.paid_amount FROM ${orders} LIMIT 10000`),
]);

const browser = await launchChromium();
const page = await browser.newPage({ baseURL: stack.url, viewport: { width: 1280, height: 800 } });
await page.addInitScript(`localStorage.setItem('tallybus.token', '${client.token}')`);
const devTools = await page.context().newCDPSession(page);
// The page's own thread time, which other programs on the machine do not lengthen.
await devTools.send('Performance.enable', { timeDomain: 'threadTicks' });

async function busyMs(): Promise<number> {
  const { metrics } = await devTools.send('Performance.getMetrics');
  return 1000 * (metrics.find(({ name }) => name === 'TaskDuration')?.value ?? 0);
}

async function scroll(name: string, selector: string, pixelsPerFrame: number): Promise<void> {
  const before = await busyMs();
  const gaps = await page.evaluate<number[]>(`(async () => {
    const place = document.querySelector('${selector}');
    const times = [];
    while (times.length <= 600) {
      place.scrollTop += ${pixelsPerFrame};
      times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, at) => time - times[at]).sort((a, b) => a - b);
  })()`);
  const perFrame = ((await busyMs()) - before) / gaps.length;
  const [median, p95] = [0.5, 0.95].map((share) => gaps[gaps.length * share]?.toFixed(1));
  console.log(
    `${name}: ${perFrame.toFixed(1)} ms of work a frame; frames ${median} ms, p95 ${p95} ms`,
  );
}

async function open(name: string, path: string, selector: string): Promise<void> {
  await page.goto(path);
  await page.locator(selector).first().waitFor();
  console.log(`${name}: ${(await busyMs()).toFixed(0)} ms of work to open`);
}

await open('200 messages', long, '[role=img] svg');
await scroll('200 messages, 20 px a frame', '[data-scroller]', -20);
await scroll('200 messages, 80 px a frame', '[data-scroller]', -80);
await open('10,000 rows', large, 'table[aria-rowcount="10001"]');
await scroll('10,000 rows, 40 px a frame', '[aria-label=Table]', 40);
await scroll('10,000 rows, 500 px a frame', '[aria-label=Table]', 500);

await page.goto(long);
await page.getByLabel('Your question').fill('Tell me more');
model.script([
  { text: `${paragraph.repeat(35)}The end.`, pace: { firstTokenMs: 0, tokensPerSecond: 200 } },
]);
const [began, before] = [performance.now(), await busyMs()];
await page.keyboard.press('Enter');
// Asked seldom, since a search of the page is work of the same thread.
const answer = page.locator('article').last();
while (!(await answer.textContent())?.includes('The end.')) await page.waitForTimeout(1000);
const share = ((await busyMs()) - before) / (performance.now() - began);
console.log(`Streaming 200 tokens a second below 200 messages: busy ${(100 * share).toFixed(0)}%`);

await browser.close();
await Promise.all([model.stop(), stack.stop()]);
await tearDown();

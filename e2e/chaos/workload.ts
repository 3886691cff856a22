import type { ScriptedReply, ScriptedRequest } from '@tallybus/testing/scripted-model';

const kinds = ['chart', 'prose', 'chart', 'payment'] as const;
export type Kind = (typeof kinds)[number];

/** Each question has its own number, and so its own right answer. */
export function getKind(number: number): Kind {
  return kinds[number % kinds.length] as Kind;
}

export function getQuestion(number: number): string {
  return `Request ${number}, under the refund policy`;
}

export function numberIn(request: ScriptedRequest): number {
  const question = request.messages.findLast(({ role }) => role === 'user');
  return Number(/Request (\d+)/.exec(question?.content ?? '')?.[1]);
}

const augustSales = { 华东: 4000, 华南: 2400, 华北: 2000, 西部: 1200 };

export function rightRows(number: number): string[][] {
  return Object.entries(augustSales).map(([region, sum]) => [region, `${sum + number}.00`]);
}

/** What an ideal model would say. `mark` makes this very reply recognisable in the run's log. */
export function replyTo(request: ScriptedRequest, mark: string): ScriptedReply {
  const number = numberIn(request);
  if (request.messages.at(-1)?.role === 'tool') {
    return { text: `Request ${number} is done, as the figures above show. ${mark}` };
  }
  const sql = `SELECT region, SUM(paid_amount) + ${number} AS amount FROM demo_agent_sales_order
WHERE order_status = 'PAID' AND paid_at >= '2026-08-01' AND paid_at < '2026-09-01'
GROUP BY region ORDER BY amount DESC`;
  const chart = { type: 'bar', x: 'region', y: ['amount'] };
  const calls = {
    chart: { name: 'EchartsAgent', arguments: { sql, chart } },
    prose: { name: 'SqlAgent', arguments: { sql, final: false } },
    payment: { name: 'WebSearchAgent', arguments: { tool: 'pay', arguments: { number } } },
  };
  return { reasoning: mark, toolCalls: [calls[getKind(number)]] };
}

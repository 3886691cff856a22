import type { ScriptedReply, ScriptedRequest } from '@tallybus/testing/scripted-model';
import { sqlFor, table } from './workload.ts';

const chart = { type: 'bar', x: 'region', y: ['paid_amount'], unit: '元' };
let serial = 0;

/** The shortest right step for whoever is asking, which it tells from the tools on offer. */
export function idealReply({ messages, tools = [] }: ScriptedRequest): ScriptedReply {
  const offered = tools.map((tool) => tool.function.name);
  const called = messages.flatMap(({ tool_calls = [] }) =>
    (tool_calls as { function: { name: string } }[]).map((call) => call.function.name),
  );
  const question = JSON.stringify(messages.findLast(({ role }) => role === 'user')?.content);
  const sql = sqlFor(question, serial++);
  const steps = {
    EchartsAgent: { sql, chart },
    queryAndChart: { sql, chart },
    transfer_to_sql_agent: {},
    transfer_to_chart_agent: {},
    listTables: {},
    describeTable: { table },
    executeSql: { sql },
  };
  const step = Object.entries(steps).find(
    ([name]) => offered.includes(name) && !called.includes(name),
  );
  if (step) return { toolCalls: [{ name: step[0], arguments: step[1] }] };

  const draws = messages.some(
    ({ role, content }) => role === 'system' && JSON.stringify(content).includes('ECharts option'),
  );
  return { text: draws ? typedChart(messages) : 'Done.' };
}

/** Retypes the rows that the request holds, so a peer that loses them fails the check. */
function typedChart(messages: ScriptedRequest['messages']): string {
  const result = messages.find(({ role, content }) => role === 'tool' && content.startsWith('['));
  const rows: { region: string; paid_amount: string }[] = JSON.parse(result?.content ?? '[]');
  const option = {
    xAxis: { type: 'category', data: rows.map((row) => row.region) },
    yAxis: { type: 'value', name: chart.unit },
    series: [{ type: 'bar', name: chart.y[0], data: rows.map((row) => Number(row.paid_amount)) }],
  };
  return `\`\`\`echarts\n${JSON.stringify(option)}\n\`\`\``;
}

export function salesSql(from: string, to: string): string {
  return `SELECT region, SUM(paid_amount) AS paid_amount, COUNT(*) AS order_count
FROM demo_agent_sales_order
WHERE order_status = 'PAID' AND paid_at >= '${from}' AND paid_at < '${to}'
GROUP BY region
ORDER BY paid_amount DESC, region`;
}

export const august = salesSql('2026-08-01', '2026-09-01');

export const augustRows = [
  ['华东', '4000.00', '3'],
  ['华南', '2400.00', '2'],
  ['华北', '2000.00', '2'],
  ['西部', '1200.00', '2'],
];

export const barChart = { type: 'bar', x: 'region', y: ['paid_amount'], unit: '元' };

export function call(name: string, args: object): { name: string; arguments: object } {
  return { name, arguments: args };
}

/** A model's reply that charts August in one step. */
export const chartAugust = { toolCalls: [call('EchartsAgent', { sql: august, chart: barChart })] };

export function chartBlocks(markdown: string) {
  return [...markdown.matchAll(/```echarts\n(.*?)\n```/gs)].map(([, json = '']) =>
    JSON.parse(json),
  );
}

const en = {
  question: 'Your question',
  send: 'Send',
  stop: 'Stop',
  working: 'Working…',
  stopped: 'Stopped. The answer is incomplete.',
  noRows: 'No rows matched. That is not the same as zero.',
  firstRows: (shown: number, all: number) => `Showing the first ${shown} of ${all} rows.`,
  truncated: (count: number) => `Rows were cut: the query has more than these ${count}.`,
  supplied: 'Supplied data, not the result of a query',
  conditions: 'Conditions',
  unverified: 'These numbers were not found in the results:',
  chart: 'Chart',
  chartFailed: 'This chart cannot be drawn.',
  noToken: 'The chat element needs a token: set its token or getToken property.',
  unreachable: (url: string) =>
    `Cannot connect to ${url}. Check that it is running and that TALLYBUS_CORS_ORIGINS lists ${location.origin}.`,
};
export type Texts = typeof en;

const zh: Texts = {
  question: '你的问题',
  send: '发送',
  stop: '停止',
  working: '正在处理…',
  stopped: '已停止，回答不完整。',
  noRows: '没有符合条件的数据，这不等于零。',
  firstRows: (shown, all) => `共 ${all} 行，此处显示前 ${shown} 行。`,
  truncated: (count) => `结果已截断：查询结果多于这 ${count} 行。`,
  supplied: '提供的数据，并非查询结果',
  conditions: '筛选条件',
  unverified: '以下数字未在查询结果中找到：',
  chart: '图表',
  chartFailed: '无法绘制此图表。',
  noToken: '聊天元素需要令牌：请设置 token 或 getToken 属性。',
  unreachable: (url) =>
    `无法连接 ${url}。请确认服务正在运行，且 TALLYBUS_CORS_ORIGINS 包含 ${location.origin}。`,
};

export function getTexts(element: Element): Texts {
  const language = element.closest('[lang]')?.getAttribute('lang') || navigator.language;
  return language.startsWith('zh') ? zh : en;
}

import type { Language } from '@tallybus/contracts/language';
import { grains } from '@tallybus/contracts/report-definition';
import { getFieldLabel } from '@tallybus/semantic-model/bound-report';
import { formatList, getLabel } from '@tallybus/semantic-model/labels';
import type { RejectedQuestion } from '@tallybus/semantic-model/question-parser/read';
import { listValues } from './dimension-values.ts';
import { exampleQuestions } from './example-questions.ts';
import type { OpenReport } from './open-report.ts';

const maxReportsShown = 5;
const maxValuesShown = 6;
const maxWordsShown = 8;

const settings = `\`\`\`sh
export TALLYBUS_MODEL=qwen3 TALLYBUS_MODEL_URL=http://localhost:11434/v1
\`\`\``;

const english = {
  unknown: (words: string) =>
    `I did not understand ${words}, and I do not guess, so I ran no query.`,
  misplaced: (words: string) =>
    `I cannot apply ${words} to this question without guessing, so I ran no query.`,
  ambiguous: (words: string, fields: string) =>
    `${words} can be read in more than one way${fields && ` (${fields})`}. Name the metric or dimension that you mean.`,
  reports: (names: string) =>
    `Several reports could answer that: ${names}. Name one, as in "… report".`,
  incomplete: () => 'I answer questions about the reports below. Name a metric to begin.',
  long: () => 'That is too long for me to read without a model.',
  report: (name: string, metrics: string, groups: string) =>
    `**${name}**: I can give ${metrics}${groups && `, by ${groups}`}. Try:`,
  model: `No model is set, so I read only a report's own words. To ask freely, restart with \
\`TALLYBUS_MODEL\`, \`TALLYBUS_MODEL_URL\` and \`TALLYBUS_MODEL_KEY\` set to any OpenAI-compatible \
model that can call tools. A local Ollama needs no key:`,
};

const chinese: typeof english = {
  unknown: (words) => `我不理解${words}。我不会猜测，所以没有执行查询。`,
  misplaced: (words) => `我无法确定${words}在这个问题里的含义。我不会猜测，所以没有执行查询。`,
  ambiguous: (words, fields) =>
    `${words}有不止一种理解${fields && `（${fields}）`}，请写明你指的指标或维度。`,
  reports: (names) => `有多个报表可以回答：${names}。请写明其中一个，例如“……报表”。`,
  incomplete: () => '我可以回答下列报表的问题，请先说出一个指标。',
  long: () => '问题太长，没有模型时我无法理解。',
  report: (name, metrics, groups) =>
    `**${name}**：可以查询${metrics}${groups && `，可按${groups}分组`}。例如：`,
  model: `当前没有配置模型，我只能理解报表自身的词汇。若要自由提问，请把 \`TALLYBUS_MODEL\`、\
\`TALLYBUS_MODEL_URL\` 和 \`TALLYBUS_MODEL_KEY\` 设为任一支持工具调用的 OpenAI 兼容模型后重启。本地 Ollama 不需要密钥：`,
};

/** Markdown for a question that was not read: why, what works, and how to add a model. */
export async function buildGuidance(
  { fault, words, fields = [] }: RejectedQuestion,
  reports: OpenReport[],
  language: Language,
): Promise<string> {
  const messages = language === 'zh' ? chinese : english;
  const quoted = words.slice(0, maxWordsShown).map((word) => `“${escapeMarkdown(word)}”`);
  const reportDescriptions = await Promise.all(
    reports.slice(0, maxReportsShown).map((open) => describeReport(open, messages, language)),
  );
  const candidateFields = fields.length > 1 ? formatList(fields.map(escapeMarkdown), language) : '';
  const reason = messages[fault](formatList(quoted, language), candidateFields);
  return [reason, ...reportDescriptions, messages.model, settings].join('\n\n');
}

async function describeReport(
  open: OpenReport,
  messages: typeof english,
  language: Language,
): Promise<string> {
  const { report } = open;
  const { values } = await listValues(open);
  const formatLabel = (name: string): string =>
    escapeMarkdown(getFieldLabel(report, name, language));
  const groups = [...report.dimensions.keys(), ...(report.time ? grains : [])].map((name) => {
    const dimensionValues = values.get(name) ?? [];
    const showsValues = dimensionValues.length > 0 && dimensionValues.length <= maxValuesShown;
    return (
      formatLabel(name) +
      (showsValues ? ` (${formatList(dimensionValues.map(escapeMarkdown), language)})` : '')
    );
  });
  const heading = messages.report(
    escapeMarkdown(getLabel(report.definition.label, language) ?? open.name),
    formatList([...report.metrics.keys()].map(formatLabel), language),
    formatList(groups, language),
  );
  const examples = await exampleQuestions(open, language);
  return [`${heading}\n`, ...examples.map((question) => `- ${escapeMarkdown(question)}`)].join(
    '\n',
  );
}

function escapeMarkdown(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>|~&]/g, '\\$&');
}

// One agent with the schema in its prompt. It types the chart or, with --bound, has code bind it.
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { hasToolCall, isStepCount, streamText, tool } from 'ai';
import { z } from 'zod';
import { answerQuestions, typedOption } from './answer-questions.mjs';
import { executeSql, schema } from './database.mjs';

const provider = createOpenAICompatible({
  name: 'scripted',
  baseURL: process.env.PEER_MODEL_URL,
  includeUsage: true,
});
const model = provider('scripted');

const typing = {
  instructions: `Query this MySQL database, then reply with an ECharts option in an echarts block.\n${schema}`,
  stopWhen: isStepCount(5),
  tools: {
    executeSql: tool({
      description: 'Runs one SELECT and gives its rows',
      inputSchema: z.object({ sql: z.string() }),
      execute: ({ sql }) => executeSql(sql),
    }),
  },
};

const binding = {
  instructions: `Answer with a chart of one query on this MySQL database.\n${schema}`,
  stopWhen: hasToolCall('queryAndChart'),
  tools: {
    queryAndChart: tool({
      description: 'Runs one SELECT and charts the named columns',
      inputSchema: z.object({
        sql: z.string(),
        chart: z.object({
          type: z.enum(['bar', 'line']),
          x: z.string(),
          y: z.array(z.string()),
          unit: z.string().optional(),
        }),
      }),
      async execute({ sql, chart: { type, x, y, unit } }) {
        const rows = await executeSql(sql);
        return {
          xAxis: { type: 'category', data: rows.map((row) => row[x]) },
          yAxis: { type: 'value', name: unit },
          series: y.map((name) => ({ type, name, data: rows.map((row) => Number(row[name])) })),
        };
      },
    }),
  },
};

const bound = process.argv.includes('--bound');

answerQuestions(async (prompt, onChart) => {
  let text = '';
  for await (const part of streamText({ model, prompt, ...(bound ? binding : typing) }).stream) {
    if (part.type === 'error') throw part.error;
    if (part.type === 'text-delta') text += part.text;
    if (part.type === 'tool-result' && bound) onChart(part.output);
  }
  if (!bound) onChart(typedOption(text));
});

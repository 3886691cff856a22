// A supervisor over a SQL agent and a chart agent. They share the full history, so that the rows
// are typed once only. --schema puts the schema in the prompt; --checkpointer stores every step.
import { tool } from '@langchain/core/tools';
import { createReactAgent } from '@langchain/langgraph/prebuilt';
import { PostgresSaver } from '@langchain/langgraph-checkpoint-postgres';
import { createSupervisor } from '@langchain/langgraph-supervisor';
import { ChatOpenAI } from '@langchain/openai';
import { z } from 'zod';
import { answerQuestions, typedOption } from './answer-questions.mjs';
import { describeTable, executeSql, listTables, schema } from './database.mjs';

const llm = new ChatOpenAI({
  model: 'scripted',
  apiKey: 'none',
  configuration: { baseURL: process.env.PEER_MODEL_URL },
});

const querying = tool(async ({ sql }) => JSON.stringify(await executeSql(sql)), {
  name: 'executeSql',
  description: 'Runs one SELECT and gives its rows',
  schema: z.object({ sql: z.string() }),
});
const exploring = [
  tool(async () => (await listTables()).join('\n'), {
    name: 'listTables',
    description: 'Names the tables',
    schema: z.object({}),
  }),
  tool(({ table }) => describeTable(table), {
    name: 'describeTable',
    description: "Gives a table's definition",
    schema: z.object({ table: z.string() }),
  }),
];

const knowsSchema = process.argv.includes('--schema');
const sqlAgent = createReactAgent({
  llm,
  name: 'sql_agent',
  prompt: `Query the MySQL database for what the user needs.\n${knowsSchema ? schema : ''}`,
  tools: knowsSchema ? [querying] : [...exploring, querying],
});
const chartAgent = createReactAgent({
  llm,
  name: 'chart_agent',
  prompt: 'Reply with an ECharts option for the rows above, in an echarts block.',
  tools: [],
});

const checkpointer = process.argv.includes('--checkpointer')
  ? PostgresSaver.fromConnString(process.env.PEER_POSTGRES_URL)
  : undefined;
await checkpointer?.setup();

const graph = createSupervisor({
  llm,
  agents: [sqlAgent, chartAgent],
  prompt: 'Have sql_agent fetch the data, and chart_agent draw it.',
  outputMode: 'full_history',
}).compile({ checkpointer });

answerQuestions(async (content, onChart) => {
  const stream = await graph.stream(
    { messages: [{ role: 'user', content }] },
    { streamMode: ['messages', 'updates'], configurable: { thread_id: crypto.randomUUID() } },
  );
  for await (const [mode, update] of stream) {
    // The chart counts as shown now, before the supervisor's closing call.
    const messages = mode === 'updates' && update.chart_agent?.messages;
    if (messages) onChart(messages.map(({ text }) => typedOption(text)).find(Boolean));
  }
});

import { toFailure } from '@tallybus/contracts/errors';
import { createModelError } from './api-errors.ts';
import { type ChatOptions, chat } from './chat.ts';
import { embed } from './embeddings.ts';
import type { ChatReply } from './messages.ts';
import { rerank } from './rerank.ts';
import type { ModelCall } from './transport.ts';

export interface ProbeResult {
  name: string;
  success: boolean;
  message: string;
  durationMs: number;
}

/** Says what worked, or throws what did not. */
export type Probe = (call: ModelCall) => Promise<string>;

function ask(
  { endpoint, ...call }: ModelCall,
  content: string,
  { stream, ...options }: Pick<ChatOptions, 'tools' | 'onText'> & { stream?: boolean },
): Promise<ChatReply> {
  return chat({
    ...call,
    ...options,
    endpoint: {
      ...endpoint,
      extraBody: { ...endpoint.extraBody, ...(stream !== undefined && { stream }) },
    },
    messages: [{ role: 'user', content }],
    enableThinking: false,
  });
}

async function probeText(call: ModelCall): Promise<string> {
  await ask(call, 'Reply with one word: ready', { stream: false });
  return 'It answers.';
}

async function probeStreaming(call: ModelCall): Promise<string> {
  let pieces = 0;
  await ask(call, 'Count from 1 to 10.', { stream: true, onText: () => pieces++ });
  return pieces > 1 ? `It streamed ${pieces} pieces.` : 'It answers, but all in one piece.';
}

export async function probeToolCall(call: ModelCall): Promise<string> {
  const parameters = { type: 'object', properties: {} };
  const tools = [{ name: 'ping', description: 'Checks the link.', parameters }];
  const { toolCalls } = await ask(call, 'Call the ping tool.', { tools });
  if (toolCalls.some(({ name }) => name === 'ping')) return 'It calls tools.';
  throw createModelError(
    `${call.endpoint.name} answers, but did not call a tool when asked. Use a model with tool support.`,
  );
}

export const chatProbes = { text: probeText, streaming: probeStreaming, toolCall: probeToolCall };

export function embeddingProbe(dimensions: number | undefined): Probe {
  return async (call) => {
    const [vector] = await embed({ ...call, texts: ['ready'], dimensions });
    return `It gives vectors of ${vector?.length} dimensions.`;
  };
}

export async function probeRerank(call: ModelCall): Promise<string> {
  await rerank({ ...call, query: 'sales', documents: ['Sales rose.', 'It rained.'] });
  return 'It ranks documents.';
}

/** One at a time, since a local server often has one slot. Each stands or fails by itself. */
export async function runProbes(
  probes: Record<string, Probe>,
  call: Omit<ModelCall, 'signal'>,
): Promise<ProbeResult[]> {
  const results: ProbeResult[] = [];
  for (const [name, probe] of Object.entries(probes)) {
    const started = Date.now();
    const signal = AbortSignal.timeout(60_000);
    const outcome = await probe({ ...call, signal }).then(
      (message) => ({ success: true, message }),
      (error: unknown) => ({
        success: false,
        message: signal.aborted ? 'It gave no answer within a minute.' : toFailure(error).message,
      }),
    );
    results.push({ name, ...outcome, durationMs: Date.now() - started });
  }
  return results;
}

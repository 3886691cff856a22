import { randomUUID } from 'node:crypto';
import type { ModelProtocol } from '@tallybus/contracts/model';

export interface ProtocolTurn {
  /** Sent with the signature `c2lnbmVk`, where the protocol has signatures. */
  reasoning?: string;
  text?: string;
  toolCalls?: { name: string; arguments: object }[];
  /** By default a normal end. */
  stop?: 'length' | 'filter';
}

type Encoder = (turn: Required<Omit<ProtocolTurn, 'stop'>> & ProtocolTurn) => object[];

const signature = 'c2lnbmVk';
const createId = (): string => `id_${randomUUID().slice(0, 8)}`;
const splitText = (text: string): string[] => text.match(/.{1,4}/gsu) ?? [];

/** Every turn reports 100 input tokens, 60 of them cached, and 7 output tokens. */
const encoders: Record<ModelProtocol, Encoder> = {
  'chat-completions'({ reasoning, text, toolCalls, stop }) {
    const deltas = [
      ...splitText(reasoning).map((reasoning_content) => ({ reasoning_content })),
      ...splitText(text).map((content) => ({ content })),
      ...toolCalls.flatMap(({ name, arguments: input }, index) => [
        { tool_calls: [{ index, id: createId(), type: 'function', function: { name } }] },
        ...splitText(JSON.stringify(input)).map((json) => ({
          tool_calls: [{ index, function: { arguments: json } }],
        })),
      ]),
    ];
    const usage = {
      prompt_tokens: 100,
      completion_tokens: 7,
      prompt_tokens_details: { cached_tokens: 60 },
    };
    const finish_reason = stop === 'filter' ? 'content_filter' : (stop ?? 'stop');
    return [
      ...deltas.map((delta) => ({ choices: [{ delta }] })),
      { choices: [{ finish_reason }], usage },
    ];
  },

  responses({ reasoning, text, toolCalls, stop }) {
    const summary = [{ type: 'summary_text', text: reasoning }];
    const content = [{ type: 'output_text', text, annotations: [] }];
    const output = [
      reasoning && { type: 'reasoning', id: createId(), summary, encrypted_content: signature },
      text && { type: 'message', id: createId(), role: 'assistant', status: 'completed', content },
      ...toolCalls.map(({ name, arguments: input }) => ({
        type: 'function_call',
        id: createId(),
        call_id: createId(),
        name,
        arguments: JSON.stringify(input),
      })),
    ].filter(Boolean);
    const usage = {
      input_tokens: 100,
      output_tokens: 7,
      input_tokens_details: { cached_tokens: 60 },
    };
    const incomplete_details = stop && {
      reason: stop === 'length' ? 'max_output_tokens' : 'content_filter',
    };
    const status = stop ? 'incomplete' : 'completed';
    return [
      { type: 'response.created', response: { status: 'in_progress', output: [], error: null } },
      ...splitText(reasoning).map((delta) => ({
        type: 'response.reasoning_summary_text.delta',
        delta,
      })),
      ...splitText(text).map((delta) => ({ type: 'response.output_text.delta', delta })),
      ...output.map((item) => ({ type: 'response.output_item.done', item })),
      { type: `response.${status}`, response: { status, output, usage, incomplete_details } },
    ];
  },

  anthropic({ reasoning, text, toolCalls, stop }) {
    const blocks: [start: object, ...deltas: object[]][] = [];
    if (reasoning) {
      const deltas = splitText(reasoning).map((thinking) => ({ type: 'thinking_delta', thinking }));
      blocks.push([
        { type: 'thinking', thinking: '', signature: '' },
        ...deltas,
        { type: 'signature_delta', signature },
      ]);
    }
    if (text)
      blocks.push([
        { type: 'text', text: '' },
        ...splitText(text).map((text) => ({ type: 'text_delta', text })),
      ]);
    for (const { name, arguments: input } of toolCalls) {
      const deltas = splitText(JSON.stringify(input)).map((partial_json) => ({
        type: 'input_json_delta',
        partial_json,
      }));
      blocks.push([{ type: 'tool_use', id: createId(), name, input: {} }, ...deltas]);
    }
    const usage = {
      input_tokens: 10,
      cache_creation_input_tokens: 30,
      cache_read_input_tokens: 60,
      output_tokens: 1,
    };
    const stop_reason = stop ? { length: 'max_tokens', filter: 'refusal' }[stop] : 'end_turn';
    return [
      { type: 'message_start', message: { id: createId(), content: [], stop_reason: null, usage } },
      ...blocks.flatMap(([content_block, ...deltas], index) => [
        { type: 'content_block_start', index, content_block },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]),
      {
        type: 'message_delta',
        delta: { stop_reason },
        usage: { input_tokens: null, output_tokens: 7 },
      },
      { type: 'message_stop' },
    ];
  },

  ollama({ reasoning, text, toolCalls, stop = 'stop' }) {
    const messages = [
      ...splitText(reasoning).map((thinking) => ({ thinking })),
      ...splitText(text).map((content) => ({ content })),
      ...toolCalls.map((call) => ({ tool_calls: [{ function: call }] })),
    ];
    const usage = { prompt_eval_count: 100, prompt_eval_cached_count: 60, eval_count: 7 };
    return [
      ...messages.map((message) => ({
        message: { role: 'assistant', content: '', ...message },
        done: false,
      })),
      { message: { role: 'assistant', content: '' }, done: true, done_reason: stop, ...usage },
    ];
  },
};

export function encodeTurn(protocol: ModelProtocol, turn: ProtocolTurn): string[] {
  const events = encoders[protocol]({ reasoning: '', text: '', toolCalls: [], ...turn });
  return events.map((event) => encodeEvent(protocol, event));
}

export function encodeEvent(protocol: ModelProtocol, event: object): string {
  if (protocol === 'ollama') return `${JSON.stringify(event)}\n`;
  return `${'type' in event ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;
}

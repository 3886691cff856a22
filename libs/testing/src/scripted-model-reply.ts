import type { ServerResponse } from 'node:http';

export interface Pace {
  firstTokenMs: number;
  /** A token is four characters. */
  tokensPerSecond: number;
}

interface Delivery {
  pace?: Pace;
  /** Closes the socket after this many chunks. */
  cutAfter?: number;
  /** Goes silent after this many chunks, until the client leaves. */
  hangAfter?: number;
}

/** Streamed a token a chunk, in the order reasoning, text, tool calls. */
export interface TurnReply extends Delivery {
  text?: string;
  reasoning?: string;
  /** Arguments given as a string are sent as they are, valid or not. */
  toolCalls?: { name: string; arguments: object | string }[];
  finishReason?: string;
}

/** An object is sent as one event; a string or bytes are written as they are. Nothing is added. */
export interface RawReply extends Delivery {
  chunks: (object | string | Uint8Array)[];
}

export interface HttpReply {
  status: number;
  /** Sent as JSON unless it is a string. */
  body?: unknown;
  headers?: Record<string, string>;
}

export type ScriptedReply = TurnReply | RawReply | HttpReply;

const charactersPerToken = 4;
const token = new RegExp(`.{1,${charactersPerToken}}`, 'gsu');
let callsMade = 0;
let repliesMade = 0;

export function sendHttp(response: ServerResponse, { status, body, headers }: HttpReply): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(typeof body === 'string' ? body : JSON.stringify(body));
}

export function sendStream(
  response: ServerResponse,
  reply: TurnReply | RawReply,
  requestLength: number,
): void {
  const chunks = 'chunks' in reply ? reply.chunks.map(toRaw) : turnEvents(reply, requestLength);
  const sent = chunks.slice(0, reply.cutAfter ?? reply.hangAfter);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const finish = (): void => {
    if (reply.cutAfter !== undefined) response.write('', () => response.socket?.end());
    else if (reply.hangAfter === undefined) response.end();
  };
  if (reply.pace) {
    writePaced(response, sent, reply.pace, finish);
  } else {
    for (const chunk of sent) response.write(chunk);
    finish();
  }
}

/** Each chunk is due at a time counted from the start, so late timers do not add up. */
function writePaced(
  response: ServerResponse,
  chunks: (string | Uint8Array)[],
  { firstTokenMs, tokensPerSecond }: Pace,
  finish: () => void,
): void {
  const start = performance.now() + firstTokenMs;
  const dueIn = (index: number): number =>
    start + (index * 1000) / tokensPerSecond - performance.now();
  let next = 0;
  const writeDue = (): void => {
    if (response.destroyed) return;
    while (next < chunks.length && dueIn(next) < 1) response.write(chunks[next++]);
    if (next < chunks.length) setTimeout(writeDue, dueIn(next));
    else finish();
  };
  writeDue();
}

function turnEvents(reply: TurnReply, requestLength: number): string[] {
  const { text = '', reasoning = '', toolCalls = [] } = reply;
  const deltas = [
    ...tokens(reasoning).map((piece) => ({ reasoning_content: piece })),
    ...tokens(text).map((piece) => ({ content: piece })),
    ...toolCalls.flatMap(toolCallDeltas),
  ];
  const id = `chatcmpl-${++repliesMade}`;
  const events = deltas
    .map((delta, at) => (at === 0 ? { role: 'assistant', ...delta } : delta))
    .map((delta) => chunkEvent(id, [{ index: 0, delta, finish_reason: null }]));
  const finishReason = reply.finishReason ?? (toolCalls.length > 0 ? 'tool_calls' : 'stop');
  const usage = {
    prompt_tokens: Math.ceil(requestLength / charactersPerToken),
    completion_tokens: deltas.length,
  };
  const finished = chunkEvent(id, [{ index: 0, delta: {}, finish_reason: finishReason }]);
  events.push(`${finished}${chunkEvent(id, [], usage)}data: [DONE]\n\n`);
  return events;
}

function toolCallDeltas(
  call: { name: string; arguments: object | string },
  index: number,
): object[] {
  const { name, arguments: given } = call;
  const header = { id: `call_${++callsMade}`, type: 'function', function: { name, arguments: '' } };
  const pieces = tokens(typeof given === 'string' ? given : JSON.stringify(given));
  return [header, ...pieces.map((piece) => ({ function: { arguments: piece } }))].map((part) => ({
    tool_calls: [{ index, ...part }],
  }));
}

function tokens(text: string): string[] {
  return text.match(token) ?? [];
}

function chunkEvent(id: string, choices: object[], usage?: object): string {
  const object = 'chat.completion.chunk';
  return toEvent({
    id,
    object,
    created: 0,
    model: 'scripted',
    choices,
    usage,
  });
}

function toRaw(chunk: object | string | Uint8Array): string | Uint8Array {
  return typeof chunk === 'string' || chunk instanceof Uint8Array ? chunk : toEvent(chunk);
}

function toEvent(data: object): string {
  return `data: ${JSON.stringify(data)}\n\n`;
}

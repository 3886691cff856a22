import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import {
  type HttpReply,
  type Pace,
  type ScriptedReply,
  sendHttp,
  sendStream,
} from './scripted-model-reply.ts';

export type { Pace, ScriptedReply };

export interface ScriptedRequest {
  model: string;
  messages: { role: string; content: string; [field: string]: unknown }[];
  tools?: { function: { name: string; description: string; parameters: object } }[];
  [field: string]: unknown;
}

export interface EmbeddingRequest {
  input: string[];
  [field: string]: unknown;
}

export interface RerankRequest {
  query: string;
  documents: string[];
  [field: string]: unknown;
}

/** An array is used up in order; a request after its end gets HTTP 400. */
export type Script =
  ScriptedReply[] | ((request: ScriptedRequest) => ScriptedReply | Promise<ScriptedReply>);

type Embeddings = ArrayLike<number>[] | HttpReply;

export interface ScriptOptions {
  /** False keeps no requests, for long benchmarks. */
  record?: boolean;
  /** For every reply that has no pace of its own. */
  pace?: Pace;
  /** The entries of `GET /v1/models`. Unset, that route does not exist. */
  models?: { id: string; [field: string]: unknown }[];
  /** Gives a vector for each text. */
  embed?(texts: string[], request: EmbeddingRequest): Embeddings | Promise<Embeddings>;
  /** Gives a score for each document. */
  rerank?(query: string, documents: string[]): number[] | HttpReply;
}

/** An OpenAI-compatible endpoint on loopback. Its options can be changed while it runs. */
export interface ScriptedModel extends ScriptOptions {
  /** Ends in `/v1`. */
  url: string;
  /** The bodies of chat requests, in order. */
  requests: ScriptedRequest[];
  embeddingRequests: EmbeddingRequest[];
  rerankRequests: RerankRequest[];
  /** The headers of requests of every kind, in order. */
  headers: IncomingHttpHeaders[];
  /** The chat requests whose client left before the reply ended. */
  abortedRequests: ScriptedRequest[];
  script(next: Script): void;
  stop(): Promise<void>;
}

const notFound: HttpReply = { status: 404, body: '404 page not found' };

export async function startScriptedModel(
  script: Script = [],
  options: ScriptOptions = {},
): Promise<ScriptedModel> {
  let play = toPlayer(script);
  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    if (model.record) model.headers.push(request.headers);
    text(request)
      .then((body) => answer(request.url, body, response))
      .catch((error) => sendHttp(response, scriptFailure(String(error))));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const model: ScriptedModel = {
    record: true,
    ...options,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests: [],
    embeddingRequests: [],
    rerankRequests: [],
    headers: [],
    abortedRequests: [],
    script(next) {
      play = toPlayer(next);
    },
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };

  async function answer(path = '', body: string, response: ServerResponse): Promise<void> {
    if (path === '/v1/embeddings') return sendHttp(response, await embed(model, JSON.parse(body)));
    if (path === '/v1/models' && model.models)
      return sendHttp(response, { status: 200, body: { data: model.models } });
    if (path === '/v1/rerank') return sendHttp(response, rerank(model, JSON.parse(body)));
    if (path !== '/v1/chat/completions') return sendHttp(response, notFound);

    const request: ScriptedRequest = JSON.parse(body);
    let reply: ScriptedReply | undefined;
    if (model.record) {
      model.requests.push(request);
      response.on('close', () => {
        const wasCut = reply && 'cutAfter' in reply;
        if (!response.writableEnded && !wasCut) model.abortedRequests.push(request);
      });
    }
    reply = await play(request);
    if ('status' in reply) sendHttp(response, reply);
    else sendStream(response, { pace: model.pace, ...reply }, body.length);
  }

  return model;
}

function toPlayer(script: Script): Exclude<Script, ScriptedReply[]> {
  if (!Array.isArray(script)) return script;
  let next = 0;
  return () => script[next++] ?? scriptFailure(`request ${next} has no reply in the script`);
}

/** A status that clients do not retry, so that a faulty test fails at once. */
function scriptFailure(reason: string): HttpReply {
  return { status: 400, body: { error: { message: `The script failed: ${reason}` } } };
}

async function embed(model: ScriptedModel, request: EmbeddingRequest): Promise<HttpReply> {
  if (model.record) model.embeddingRequests.push(request);
  const vectors = (await model.embed?.(request.input, request)) ?? notFound;
  if (!Array.isArray(vectors)) return vectors;
  const data = vectors.map((vector, index) => ({
    index,
    embedding:
      request.encoding_format === 'base64'
        ? Buffer.from(Float32Array.from(vector).buffer).toString('base64')
        : Array.from(vector),
  }));
  return { status: 200, body: { object: 'list', data } };
}

function rerank(model: ScriptedModel, request: RerankRequest): HttpReply {
  if (model.record) model.rerankRequests.push(request);
  const scores = model.rerank?.(request.query, request.documents) ?? notFound;
  if (!Array.isArray(scores)) return scores;
  const results = scores.map((score, index) => ({ index, relevance_score: score }));
  results.sort((a, b) => b.relevance_score - a.relevance_score);
  return { status: 200, body: { results } };
}

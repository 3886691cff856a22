import { z } from 'zod';
import { createJsonReader } from './json-reader.ts';
import { inModelSpan, type Route } from './model-span.ts';
import { selectProtocol } from './protocol.ts';
import { getOllamaContextTokens, getOllamaUrl } from './protocols/ollama/protocol.ts';
import { createAnthropicClient, createOpenAiClient } from './sdk-clients.ts';
import { type Connection, fetchJson, type ModelCall, sendRequest } from './transport.ts';

export interface ListedModel {
  name: string;
  /** The context window that a request gets, if the endpoint states it. */
  contextTokens?: number;
  /** Ollama only: the largest `contextTokens` that the model supports. */
  maxContextTokens?: number;
}

const limit = z.int().positive().optional().catch(undefined);

/** The limit's names at Anthropic, vLLM, OpenRouter, Groq, Mistral and llama-server. */
const modelSchema = z
  .object({
    id: z.string(),
    max_input_tokens: limit,
    max_model_len: limit,
    context_length: limit,
    context_window: limit,
    max_context_length: limit,
    meta: z.object({ n_ctx: limit }).optional().catch(undefined),
  })
  .transform(({ id, meta, ...limits }) => ({
    name: id,
    contextTokens: Object.values(limits).find(Boolean) ?? meta?.n_ctx,
  }));
const listSchema = z.union([
  z.object({ data: z.array(modelSchema) }).transform(({ data }) => data),
  z.array(modelSchema),
]);

const tagsSchema = z.object({ models: z.array(z.object({ name: z.string() })) });
const showSchema = z.object({ model_info: z.record(z.string(), z.unknown()).nullish() });

/** Ollama needs one request for each model's limit. */
const maxShownModels = 100;

/** The models that an endpoint serves. `endpoint.name` may be empty. */
export function listModels(call: ModelCall): Promise<ListedModel[]> {
  return inModelSpan('list_models', call.endpoint, (route) => {
    const protocol = selectProtocol(call.endpoint);
    if (protocol === 'ollama') return listOllamaModels(call, route);
    const send = async (connection: Connection): Promise<Response> =>
      protocol === 'anthropic'
        ? (await createAnthropicClient(connection)).models.list({ limit: 1000 }).asResponse()
        : (await createOpenAiClient(connection)).models.list().asResponse();
    return sendRequest(call, route, { send, createReader: () => createJsonReader(listSchema) });
  });
}

async function listOllamaModels(call: ModelCall, route: Route): Promise<ListedModel[]> {
  const request = <Reply>(
    operation: string,
    schema: z.ZodType<Reply>,
    body?: object,
  ): Promise<Reply> =>
    sendRequest(call, route, {
      send: (connection) => fetchJson(connection, getOllamaUrl(route.baseUrl, operation), body),
      createReader: () => createJsonReader(schema),
    });
  const models: ListedModel[] = (await request('tags', tagsSchema)).models;
  for (const model of models.slice(0, maxShownModels)) {
    // One unreadable model must not hide the others.
    const shown = await request('show', showSchema, { model: model.name }).catch(() =>
      call.signal.throwIfAborted(),
    );
    const info = shown?.model_info;
    const maxContextTokens = limit.parse(info?.[`${info['general.architecture']}.context_length`]);
    if (!maxContextTokens) continue;
    model.maxContextTokens = maxContextTokens;
    model.contextTokens = Math.min(maxContextTokens, getOllamaContextTokens(call.endpoint));
  }
  return models;
}

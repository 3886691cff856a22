import { z } from 'zod';
import { ModelApiError, ModelConnectionError } from '../../api-errors.ts';
import type { Assembler } from '../../event-stream-reader.ts';
import { parseReply } from '../../json-reader.ts';
import { type Completion, createCallId, type ReplyBuilder } from '../../reply-builder.ts';
import { toValidArguments } from '../../tool-arguments.ts';

const text = z.string().nullish();
const count = z.number().nullish();
const parts = z.array(z.looseObject({ text, refusal: text })).nullish();

const itemSchema = z.looseObject({
  type: z.string(),
  call_id: text,
  name: text,
  arguments: text,
  content: parts,
  summary: parts,
  encrypted_content: text,
  phase: text,
});
type OutputItem = z.infer<typeof itemSchema>;

const responseSchema = z.object({
  id: text,
  model: text,
  status: text,
  output: z.array(itemSchema).nullish(),
  error: z.unknown().optional(),
  incomplete_details: z.object({ reason: text }).nullish(),
  usage: z
    .object({
      input_tokens: count,
      output_tokens: count,
      input_tokens_details: z.object({ cached_tokens: count }).nullish(),
    })
    .nullish(),
});
const documentSchema = responseSchema.extend({ output: z.array(itemSchema) });

const eventSchema = z.compile(
  z.object({
    type: text,
    delta: z.unknown().optional(),
    summary_index: count,
    item: itemSchema.nullish(),
    response: responseSchema.nullish(),
    error: z.unknown().optional(),
  }),
);

export class ResponseAssembler implements Assembler {
  readonly #builder: ReplyBuilder;
  #items: OutputItem[] = [];
  #hasTextDeltas = false;
  #hasReasoningDeltas = false;

  constructor(builder: ReplyBuilder) {
    this.#builder = builder;
  }

  pushEvent(json: unknown): boolean {
    const builder = this.#builder;
    const event = parseReply(eventSchema, json);
    if (event.type === 'error' || event.error) throw new ModelApiError(200, json);
    const delta = typeof event.delta === 'string' ? event.delta : '';
    builder.hasStarted ||= delta !== '';
    switch (event.type) {
      case 'response.output_text.delta':
      case 'response.refusal.delta':
        this.#hasTextDeltas = true;
        builder.addText(delta);
        break;
      case 'response.reasoning_summary_part.added':
        if (event.summary_index) builder.addReasoning('\n\n');
        break;
      case 'response.reasoning_summary_text.delta':
      case 'response.reasoning_text.delta':
        this.#hasReasoningDeltas = true;
        builder.addReasoning(delta);
        break;
      case 'response.function_call_arguments.delta':
        builder.countArguments(delta);
        break;
      case 'response.output_item.done':
        if (event.item) this.#items.push(event.item);
        break;
      case 'response.completed':
      case 'response.incomplete':
      case 'response.failed':
        this.#complete({ status: event.type.slice('response.'.length), ...event.response });
        return true;
    }
    return false;
  }

  pushDocument(document: object): void {
    this.#complete(parseReply(documentSchema, document));
  }

  finish(): Completion {
    if (!this.#builder.finishReason) throw new ModelConnectionError('INCOMPLETE_RESPONSE');
    const toolCalls = this.#items
      .filter(({ type }) => type === 'function_call')
      .map((item) => {
        item.call_id ||= createCallId();
        const call = { id: item.call_id, name: item.name ?? '', arguments: item.arguments || '{}' };
        item.arguments = toValidArguments(call.arguments);
        return call;
      });
    // With `store: false`, a reasoning item that has only an id cannot be resolved.
    const items = this.#items.filter(
      (item) => item.type !== 'reasoning' || item.encrypted_content || item.content?.length,
    );
    const isRequired = items.some(({ type, phase }) => type === 'reasoning' || phase);
    return this.#builder.build(toolCalls, isRequired ? items : undefined);
  }

  #complete(response: z.infer<typeof responseSchema>): void {
    const builder = this.#builder;
    const { usage, status, output } = response;
    if (response.error || status === 'failed')
      throw new ModelApiError(200, { error: response.error });
    builder.hasStarted = true;
    builder.id = response.id ?? undefined;
    builder.model = response.model ?? undefined;
    builder.finishReason = response.incomplete_details?.reason ?? status ?? 'completed';
    builder.setUsage(
      usage?.input_tokens,
      usage?.output_tokens,
      usage?.input_tokens_details?.cached_tokens,
    );
    if (output?.length) this.#items = output;
    for (const { type, content, summary } of this.#items) {
      for (const part of [...(summary ?? []), ...(content ?? [])]) {
        if (type === 'message' && !this.#hasTextDeltas) builder.addText(part.text ?? part.refusal);
        if (type === 'reasoning' && !this.#hasReasoningDeltas) builder.addReasoning(part.text);
      }
    }
  }
}

import { z } from 'zod';

export const modelProtocolSchema = z.enum(['chat-completions', 'responses', 'anthropic', 'ollama']);
export type ModelProtocol = z.infer<typeof modelProtocolSchema>;

/** A model, as a job carries it. */
export const modelEndpointSchema = z.object({
  name: z.string(),
  /** Up to and including `/v1`. */
  url: z.string(),
  providerCode: z.string(),
  /** Unset, it is selected from the provider and the model name. */
  protocol: modelProtocolSchema.optional(),
  /** The context window that prompts must fit. */
  contextTokens: z.int().optional(),
  sealedKey: z.string().optional(),
  /** A sealed JSON object of extra request headers. */
  sealedHeaders: z.string().optional(),
  /** Merged into the body of every request. */
  extraBody: z.record(z.string(), z.unknown()),
  /** The operator saved it, so it may be at a private address. */
  trusted: z.boolean(),
});
export type ModelEndpoint = z.infer<typeof modelEndpointSchema>;

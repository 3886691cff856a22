import type { z } from 'zod';
import { createFormatError } from './api-errors.ts';
import { parseJson } from './parse-json.ts';
import type { BodyReader } from './transport.ts';

/** Reads a JSON body of a known shape. */
export function createJsonReader<Reply>(schema: z.ZodType<Reply>): BodyReader<Reply> {
  let body = '';
  return {
    read(text) {
      body += text;
      return false;
    },
    finish: () => parseReply(schema, parseJson(body)),
  };
}

export function parseReply<Reply>(schema: z.ZodType<Reply>, json: unknown): Reply {
  const parsed = schema.safeParse(json);
  if (!parsed.success) throw createFormatError(json);
  return parsed.data;
}

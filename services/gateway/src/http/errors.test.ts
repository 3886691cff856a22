import {
  createFieldError,
  failureSchema,
  TallybusError,
  toFailure,
} from '@tallybus/contracts/errors';
import { createValidationError } from '@tallybus/contracts/validate';
import type { Logger } from '@tallybus/runtime/logger';
import { fastify } from 'fastify';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { createErrorSender } from './errors.ts';

test("a validator's issues reach the HTTP error body", async () => {
  const app = fastify();
  app.setValidatorCompiler<z.ZodType>(({ schema }) => (input) => {
    const { data, error } = schema.safeParse(input);
    return error ? { error: createValidationError(error) } : { value: data };
  });
  app.setErrorHandler(createErrorSender(app.log as Logger));
  app.post('/', { schema: { body: z.object({ size: z.int().max(3) }) } }, () => 'ok');
  const response = await app.inject({ method: 'POST', url: '/', payload: { size: 4 } });
  expect(response.json()).toMatchObject({
    error: 'invalid_request',
    msg: expect.stringMatching(/^size: /),
    issues: [{ path: ['size'], code: 'too_big', values: { maximum: 3 } }],
  });
});

test('a field error survives serialization', () => {
  const json = JSON.stringify(
    toFailure(createFieldError(['ids', 0], 'custom', 'unknown', { id: 7 })),
  );
  expect(TallybusError.from(failureSchema.parse(JSON.parse(json)))).toMatchObject({
    message: 'ids.0: unknown',
    issues: [{ path: ['ids', 0], code: 'custom', values: { id: 7 }, message: 'unknown' }],
  });
});

import { ClientError } from '@tallybus/client/client-error';
import { expect, test } from 'vitest';
import { getFieldErrors } from './field-errors.ts';

test('groups issues by top-level field and keeps separators inside a message', () => {
  const issues = [
    { path: ['url'], message: 'is invalid; name: is reserved' },
    { path: ['policies', 0, 'table'], message: 'is missing' },
    { path: ['policies', 1, 'table'], message: 'is unknown' },
    { path: [], message: 'has an unknown key' },
  ].map((issue) => ({ ...issue, code: 'custom', values: {} }));
  const error = new ClientError('invalid_request', 'Invalid input.', undefined, issues);
  expect(Object.fromEntries(getFieldErrors(error))).toEqual({
    url: 'is invalid; name: is reserved',
    policies: '0.table: is missing; 1.table: is unknown',
  });
});

test('returns no field errors for an error without issues', () => {
  expect(getFieldErrors(new ClientError('conflict', 'name: already exists.')).size).toBe(0);
  expect(getFieldErrors(null).size).toBe(0);
});

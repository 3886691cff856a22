import type { TallybusClient } from '@tallybus/client/client';
import { expect } from 'vitest';

/** Matches a rejection, in `rejects.toMatchObject`. */
export function refusal(code: string, text: string | RegExp = /./) {
  return { code, message: expect.stringMatching(text) };
}

/** The calls that every kind of record has. */
export function recordsAt(path: string, client: TallybusClient, defaults: object = {}) {
  return {
    add: (fields = {}) => client.call('POST', path, { ...defaults, ...fields }),
    edit: (id: string, fields: object) => client.call('PUT', path, { id, ...fields }),
    read: (id: string) => client.call('GET', `${path}/${id}`),
    list: (query = '') => client.call('GET', `${path}/list?${query}`),
    remove: (ids: string) => client.call('DELETE', `${path}/${ids}`),
    post: (action: string, body?: object) => client.call('POST', `${path}/${action}`, body),
  };
}

/** For a test that needs more of a response than the client gives. */
export function send(
  { url, client }: { url: string; client: TallybusClient },
  method: string,
  path: string,
  body?: string | object,
  type = 'application/json',
): Promise<Response> {
  return fetch(url + path, {
    method,
    headers: { authorization: `Bearer ${client.token}`, 'content-type': type },
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });
}

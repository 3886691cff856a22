import type { ErrorCode, ValidationIssue } from '@tallybus/contracts/errors';
import { ClientError, ConnectionError } from './client-error.ts';

/** Fields that are undefined, null or empty are left out. */
export type Query = Record<string, string | number | boolean | null | undefined>;

export interface RequestOptions {
  query?: Query;
  signal?: AbortSignal;
}

export interface Page<Row> {
  rows: Row[];
  total: number;
}

interface Reply extends Partial<Page<unknown>> {
  msg: string;
  error?: ErrorCode;
  issues?: ValidationIssue[];
  data?: unknown;
}

/** The management API's envelope and errors. */
export class HttpClient {
  readonly url: string;
  token: string | undefined;

  constructor({ url, token }: { url: string; token?: string }) {
    if (!/^https?:\/\/./i.test(url)) {
      const message = 'The url must be an http(s) address, such as http://127.0.0.1:6039.';
      throw new ClientError('invalid_request', message);
    }
    this.url = url.replace(/\/+$/, '');
    this.token = token;
  }

  /** Calls the management API. Gives the reply's `data`, or `{rows, total}` for a page. */
  async call<Data>(
    method: string,
    path: string,
    body?: unknown,
    options?: RequestOptions,
  ): Promise<Data> {
    const response = await this.request(method, path, body, options);
    if (response.headers.get('content-type')?.startsWith('text/html')) {
      await response.body?.cancel();
      const message = `${this.url}${path} is a web page, not Tallybus's API. Check the address.`;
      throw new ClientError('invalid_request', message);
    }
    const { data, rows, total } = (await response.json()) as Reply;
    return (rows ? { rows, total } : data) as Data;
  }

  /** For a reply that is a file. The body is sent as JSON, unless it is `FormData`. */
  async request(
    method: string,
    path: string,
    body?: unknown,
    { query = {}, signal }: RequestOptions = {},
  ): Promise<Response> {
    const url = new URL(this.url + path);
    for (const [name, value] of Object.entries(query)) {
      if ((value ?? '') !== '') url.searchParams.set(name, String(value));
    }
    const isJson = body !== undefined && !(body instanceof FormData);
    const response = await fetch(url, {
      method,
      signal,
      headers: {
        ...(this.token && { authorization: `Bearer ${this.token}` }),
        ...(isJson && { 'content-type': 'application/json' }),
      },
      body: isJson ? JSON.stringify(body) : (body as FormData | undefined),
    }).catch((error) => {
      throw signal?.aborted
        ? error
        : new ConnectionError(`Cannot reach Tallybus at ${url.origin}.`);
    });
    if (response.ok) return response;
    const reply = (await response.json().catch(() => undefined)) as Reply | undefined;
    const retryAfterSeconds = Number(response.headers.get('retry-after')) || undefined;
    if (reply?.error)
      throw new ClientError(reply.error, reply.msg, retryAfterSeconds, reply.issues);
    throw new ConnectionError(`${url.origin} answered HTTP ${response.status}, not as Tallybus.`);
  }
}

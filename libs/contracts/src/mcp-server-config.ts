import { z } from 'zod';

const value = z.string().max(8000);

export const localServerSchema = z.object({
  command: z.string().trim().min(1).max(1000),
  args: z.array(value).max(100).default([]),
  env: z.record(z.string().regex(/^\w{1,200}$/), value).default({}),
  cwd: z.string().max(1000).optional(),
});
export type LocalServer = z.infer<typeof localServerSchema>;

export const remoteServerSchema = z.object({
  baseUrl: z
    .url({ protocol: /^https?$/, error: 'must be an http:// or https:// address' })
    .max(2000)
    .refine((url) => !/^\w+:\/\/[^/?#]*@/.test(url), 'must not hold credentials: use headers'),
  headers: z
    .record(
      z.string().regex(/^[\w.-]{1,200}$/),
      value.regex(/^[\t\x20-\x7e]*$/, 'must be one line of ASCII'),
    )
    .default({}),
  /** Left out, Streamable HTTP is tried first and then the older SSE transport. */
  transport: z.enum(['http', 'sse']).optional(),
  /** For OAuth sign-in: a client that was registered in advance, and the scope to request. */
  oauth: z
    .object({ clientId: value, clientSecret: value, issuer: value, scope: value })
    .partial()
    .optional(),
});
export type RemoteServer = z.infer<typeof remoteServerSchema>;

/** What a record's `configJson` holds. All of it is sealed, since keys turn up in every part. */
export type ServerConfig = LocalServer | RemoteServer;

/** Finds the variable in a value such as `env:CRM_TOKEN` or `Bearer env:CRM_TOKEN`. */
export const environmentReference = /(?<=^|^\w+ )env:(\w+)$/;

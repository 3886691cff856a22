import { z } from 'zod';
import { issueEmbedPermission } from '../../auth/embed-tokens.ts';
import type { App, Gateway } from '../../gateway.ts';
import { ok, okSchema } from '../../http/envelope.ts';
import { embedTokenRequestSchema, issueEmbedToken } from './service.ts';

export function registerEmbeddingRoutes(app: App, gateway: Gateway): void {
  app.post(
    '/auth/embed-token',
    {
      config: { permission: issueEmbedPermission },
      schema: {
        summary: "Issue a short-lived chat token for a host application's user",
        body: embedTokenRequestSchema,
        response: okSchema(
          z.object({ access_token: z.string(), expire_in: z.int(), userId: z.string() }),
        ),
      },
    },
    async ({ caller, body }) => ok(await issueEmbedToken(gateway, caller, body)),
  );
}

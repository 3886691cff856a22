import { hasCode } from '@tallybus/contracts/errors';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { formatChallenge } from '../../auth/oauth/metadata.ts';
import type { App, Gateway } from '../../gateway.ts';
import { createBaseUrlResolver } from '../../http/base-url.ts';
import { Cancellations } from './cancellations.ts';

export function registerMcpServerRoutes(app: App, gateway: Gateway): void {
  const cancellations = new Cancellations(gateway);
  app.addHook('onClose', cancellations.stop);

  const getBaseUrl = createBaseUrlResolver(gateway.env);
  const options = {
    config: { acceptsOauth: true },
    async onError(request: FastifyRequest, reply: FastifyReply, error: Error): Promise<void> {
      if (!hasCode(error, 'not_logged_in')) return;
      const hasToken = request.headers.authorization !== undefined;
      reply.header('www-authenticate', formatChallenge(getBaseUrl(request), hasToken));
    },
  };

  const schema = { summary: 'Agents, reports and SQL as MCP tools, over Streamable HTTP' };
  app.post('/mcp', { ...options, schema }, async (request, reply) => {
    const { serveMcpRequest } = await import('./serve-request.ts');
    await serveMcpRequest({ gateway, cancellations }, request, reply);
  });

  // MCP clients take 405 to mean that the server sends nothing unasked, and keeps no session.
  for (const method of ['GET', 'DELETE'] as const) {
    app.route({
      ...options,
      method,
      url: '/mcp',
      schema: { summary: 'Always 405: the MCP server keeps no session' },
      handler: (_, reply) => reply.status(405).header('allow', 'POST').send(),
    });
  }
}

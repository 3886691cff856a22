import { readResult } from '@tallybus/authorization/results';
import { chartSpecSchema, renderChart } from '@tallybus/contracts/chart';
import { TallybusError } from '@tallybus/contracts/errors';
import type { EventOf } from '@tallybus/contracts/events';
import { identitySchema } from '@tallybus/contracts/identity';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { revalidateCredential } from '../../auth/caller.ts';
import type { App, Gateway } from '../../gateway.ts';
import { readNetworkSettings } from '../../http/network-settings.ts';

const chartLinkSchema = z.object({
  identity: identitySchema,
  credential: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('login'), digest: z.string(), epoch: z.int() }),
    z.object({ kind: z.literal('key'), id: z.string(), ssoKeyDays: z.number() }),
  ]),
  resultId: z.string(),
  spec: chartSpecSchema,
});

export type ChartLinker = (chart: EventOf<'chart'>) => string;

/** A container's name for its host does not resolve in a browser on that host. */
function getBrowserOrigin({ protocol, host }: FastifyRequest): string | undefined {
  const browserHost = host.replace(/^host\.(docker|containers)\.internal(?=:|$)/, '127.0.0.1');
  return URL.parse(`${protocol}://${browserHost}`)?.origin;
}

/**
 * Serves charts as images. An `<img>` sends no `Authorization` header, so the URL holds a sealed
 * reference to one chart and to the credential that asked for it. Returns the factory of such URLs.
 */
export function registerChartLinks(
  app: App,
  gateway: Gateway,
): (request: FastifyRequest) => ChartLinker {
  const { store, bus } = gateway;
  const { publicUrl } = readNetworkSettings(gateway.env);

  function openChartLink(file: string): z.infer<typeof chartLinkSchema> {
    try {
      return chartLinkSchema.parse(JSON.parse(store.secrets.open(file.replace(/\.svg$/, ''))));
    } catch {
      throw new TallybusError('not_found', 'This chart link is invalid.');
    }
  }

  app.get(
    '/v1/charts/:file',
    {
      config: { public: true },
      schema: {
        summary: 'The SVG image that a chat completion links to',
        params: z.object({ file: z.string() }),
      },
    },
    async ({ params }, reply) => {
      const { identity, credential, resultId, spec } = openChartLink(params.file);
      await revalidateCredential(gateway, identity, credential);
      const { data: result } = await readResult(store, identity, resultId);
      const { svg } = await bus.request(renderChart, { spec, result });
      return reply.type('image/svg+xml; charset=utf-8').send(svg);
    },
  );

  return (request) =>
    ({ resultId, spec }) => {
      const { identity, credential } = request.caller;
      const sealed = store.secrets.seal(JSON.stringify({ identity, credential, resultId, spec }));
      return `${publicUrl ?? getBrowserOrigin(request) ?? ''}/v1/charts/${sealed}.svg`;
    };
}

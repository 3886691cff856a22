import { hasCode } from '@tallybus/contracts/errors';
import { loginsChanged } from '@tallybus/contracts/logins';
import type { FastifyReply } from 'fastify';
import type { App, Gateway } from '../gateway.ts';
import { isAffectedByLoginChange } from './embed-issuer.ts';

type Revalidate = () => Promise<unknown>;
type StreamWatcher = (reply: FastifyReply, revalidate: Revalidate) => void;

/** Destroys a streaming response when its login or API key is revoked. */
export function closeRevokedStreams(app: App, gateway: Gateway): StreamWatcher {
  const revalidatorsByReply = new Map<FastifyReply, Revalidate>();

  async function closeIfRevoked({ raw }: FastifyReply, revalidate: Revalidate): Promise<void> {
    try {
      await revalidate();
    } catch (error) {
      if (hasCode(error, 'not_logged_in') && !raw.writableEnded) raw.destroy();
    }
  }

  const listener = gateway.bus.listen(loginsChanged, (change) => {
    for (const [reply, revalidate] of revalidatorsByReply) {
      const isAffected = isAffectedByLoginChange(change, reply.request.caller);
      // Skips replies whose headers are unsent: one may be the logout response itself.
      if (isAffected && reply.raw.headersSent) void closeIfRevoked(reply, revalidate);
    }
  });
  app.addHook('onClose', () => listener.stop());

  return (reply, revalidate) => {
    if (reply.raw.destroyed) return;
    revalidatorsByReply.set(reply, revalidate);
    reply.raw.once('close', () => revalidatorsByReply.delete(reply));
  };
}

import { detectLanguage } from '@tallybus/answer/detect-language';
import { chatRequestSchema } from '@tallybus/contracts/socket-frames';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { admitRun } from '../../features/runs/admit.ts';
import { streamForRequest } from '../../features/runs/stream-for-request.ts';
import type { App, Gateway } from '../../gateway.ts';
import { convertFastifyError, isRuoyiClient, reportFailure } from '../../http/errors.ts';
import { EventStream } from '../../http/event-stream.ts';
import { RuoyiFrames } from './frames.ts';

export function registerChatRoutes(app: App, gateway: Gateway): void {
  /** RuoYi's client drops a JSON reply to this route, and would show an empty bubble. */
  function errorHandler(error: FastifyError, request: FastifyRequest, reply: FastifyReply): void {
    if (!isRuoyiClient(request)) throw error;
    const refusal = new RuoyiFrames('en').formatFailure(
      reportFailure(convertFastifyError(error, request), gateway.logger),
    );
    new EventStream(reply).end(`:connected\n\n${refusal}:disconnected\n\n`);
  }

  const schema = {
    summary: 'Ask, and read the answer as server-sent events',
    body: chatRequestSchema,
  };
  app.post('/chat/send', { schema, errorHandler }, async (request, reply) => {
    const { identity, credential } = request.caller;
    const question = { ...request.body, canApprove: false };
    const runEvents = await admitRun(gateway, identity, question, credential);
    const frames = new RuoyiFrames(detectLanguage(request.body.content), {
      marksEndOfReasoning: isRuoyiClient(request),
    });
    const stream = new EventStream(reply.header('tallybus-run-id', runEvents.runId));
    try {
      await stream.write(':connected\n\n');
      for await (const event of streamForRequest(gateway, identity, runEvents, reply.raw)) {
        await stream.write(frames.formatEvent(event));
      }
    } catch (error) {
      await stream.write(frames.formatFailure(reportFailure(error, gateway.logger)));
    }
    stream.end(':disconnected\n\n');
  });
}

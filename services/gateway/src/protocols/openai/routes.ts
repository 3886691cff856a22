import { errorStatus, TallybusError } from '@tallybus/contracts/errors';
import { newId } from '@tallybus/contracts/ids';
import { pickByName } from '@tallybus/runtime/pick-by-name';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Caller } from '../../auth/caller.ts';
import { listNamedAgents } from '../../features/agents/service.ts';
import { admitRun } from '../../features/runs/admit.ts';
import { streamForRequest } from '../../features/runs/stream-for-request.ts';
import type { App, Gateway } from '../../gateway.ts';
import { convertFastifyError, reportFailure } from '../../http/errors.ts';
import { EventStream } from '../../http/event-stream.ts';
import { streamAnswerDeltas } from './answer-deltas.ts';
import { ChartImages, chartFormatSchema } from './chart-images.ts';
import { registerChartLinks } from './chart-links.ts';
import { type AnswerDelta, Completion, formatDataFrame, toErrorBody } from './completion.ts';
import { readConversation } from './conversation.ts';
import { answerMetadataPrompt } from './metadata-prompts.ts';
import { completionRequestSchema } from './request.ts';

/** Every request repeats the conversation, tables included. */
const bodyLimit = 8 * 2 ** 20;

export function registerOpenAiRoutes(app: App, gateway: Gateway): void {
  function errorHandler(error: FastifyError, request: FastifyRequest, reply: FastifyReply): void {
    const failure = reportFailure(convertFastifyError(error, request), gateway.logger);
    if (failure.retryAfterSeconds) reply.header('retry-after', failure.retryAfterSeconds);
    reply.status(errorStatus[failure.code]).send(toErrorBody(failure));
  }

  app.register(
    async (v1) => {
      v1.setErrorHandler(errorHandler).setNotFoundHandler(() => {
        throw new TallybusError(
          'not_found',
          'Only /v1/chat/completions and /v1/models are served.',
        );
      });
    },
    { prefix: '/v1' },
  );

  app.get(
    '/v1/models',
    { errorHandler, schema: { summary: 'The agents that you may ask, as OpenAI models' } },
    async ({ caller }) => ({ object: 'list', data: await getModels(caller) }),
  );

  const params = z.object({ id: z.string() });
  app.get(
    '/v1/models/:id',
    { errorHandler, schema: { summary: 'One agent, as an OpenAI model', params } },
    async ({ caller, params }) => {
      const agentId = await getAgentId(caller, params.id);
      return (await getModels(caller)).find((model) => model.agent_id === agentId);
    },
  );

  const createChartLinker = registerChartLinks(app, gateway);
  const schema = {
    summary: 'Ask an agent, as with OpenAI',
    headers: z.looseObject({ 'tallybus-charts': chartFormatSchema }),
    body: completionRequestSchema,
  };
  app.post('/v1/chat/completions', { errorHandler, schema, bodyLimit }, async (request, reply) => {
    const { caller, body } = request;
    const agentId = await getAgentId(caller, body.model);
    const conversation = readConversation(body.messages);
    const { question: content, earlier } = conversation;

    async function send(
      id: string,
      deltas: AsyncIterable<AnswerDelta> | AnswerDelta[],
    ): Promise<unknown> {
      const completion = new Completion(id, body.model);
      if (!body.stream) return completion.buildResponse(deltas);
      const frames = completion.frames(deltas, body.stream_options?.include_usage ?? false);
      const stream = new EventStream(reply);
      try {
        for await (const frame of frames) await stream.write(frame);
      } catch (error) {
        await stream.write(formatDataFrame(toErrorBody(reportFailure(error, gateway.logger))));
      }
      return stream.end();
    }

    const metadataAnswer = answerMetadataPrompt(content);
    if (metadataAnswer !== undefined) return send(newId(), [{ content: metadataAnswer }]);
    const { identity } = caller;
    const runEvents = await admitRun(gateway, identity, {
      content,
      agentId,
      earlier,
      canApprove: false,
    });
    // OpenAI clients would retry a failed run, which may already have had side effects.
    reply.headers({ 'tallybus-run-id': runEvents.runId, 'x-should-retry': 'false' });
    const events = streamForRequest(gateway, identity, runEvents, reply.raw);
    const streamed = body.stream ?? false;
    const images = new ChartImages(request.headers['tallybus-charts'], createChartLinker(request));
    const options = { conversation, streamed, images };
    return send(runEvents.runId, streamAnswerDeltas(gateway, events, options));
  });
}

/** Apps show a model's id, so it is the agent's name wherever that is unique. */
async function getModels(caller: Caller): Promise<{ id: string; agent_id: string }[]> {
  const agents = await listNamedAgents(caller);
  const nameCounts = new Map<string, number>();
  for (const { name } of agents) nameCounts.set(name, (nameCounts.get(name) ?? 0) + 1);
  return agents.map(({ id, name, description }) => ({
    id: nameCounts.get(name) === 1 ? name : id,
    object: 'model',
    created: 0,
    owned_by: 'tallybus',
    name,
    description,
    agent_id: id,
  }));
}

async function getAgentId(caller: Caller, model: string): Promise<string> {
  const { found, problem } = pickByName(await listNamedAgents(caller), model, 'agent');
  if (found) return found.id;
  throw new TallybusError('model_not_found', problem);
}

import { isSpanContextValid, type Span, SpanKind } from '@opentelemetry/api';
import { hasCode, TallybusError, toFailure } from '@tallybus/contracts/errors';
import type { Identity } from '@tallybus/contracts/identity';
import { newId } from '@tallybus/contracts/ids';
import type { Job } from '@tallybus/contracts/job';
import { metrics } from '@tallybus/runtime/metrics';
import { inSpan } from '@tallybus/runtime/spans';
import { insertRun } from '@tallybus/store/runs';
import { runs } from '@tallybus/store/tables/runs';
import { and, eq } from 'drizzle-orm';
import { type Credential, resolveCaller } from '../../auth/caller.ts';
import { requireEmbedChatRequest } from '../../auth/embed-scope.ts';
import type { Gateway } from '../../gateway.ts';
import { loadConversation, type RunRequest } from './conversation.ts';
import { startFirstEventTimer } from './first-event-timer.ts';
import { RunEventStream } from './run-event-stream.ts';
import { snapshotRunTarget } from './snapshot-target.ts';
import { subscribeToRun } from './subscribe.ts';

/**
 * The only entry point that starts a run. The caller must consume or close the stream. A long-
 * lived connection passes `credential`, which is revalidated without an extra round trip.
 */
export function admitRun(
  gateway: Gateway,
  identity: Identity,
  request: RunRequest,
  credential?: Credential,
): Promise<RunEventStream> {
  return inSpan('admit run', { kind: SpanKind.PRODUCER }, async (span) => {
    await gateway.storage.requireNoKnownFault();
    const job = await prepareJob(gateway, identity, request, getTraceId(span), credential);
    span.setAttribute('tallybus.run.id', job.runId);
    const requestId = request.requestId ?? job.runId;
    if (!(await insertRunWithinLimits(gateway, job, requestId, credential))) {
      return subscribeToDuplicateRun(gateway, job, requestId);
    }

    // The stream subscribes before the job is published, so it needs no replay.
    const onEvent = metrics && startFirstEventTimer(job.admittedAt);
    const eventStream = new RunEventStream(gateway, { runId: job.runId, onEvent });
    const logFields = { runId: job.runId, traceId: job.traceId };
    await gateway.jobs.publish(job.runId, job).catch((err: unknown) => {
      gateway.logger.warn(
        { ...logFields, err },
        'job is stored, and left for the sweeper to publish',
      );
    });
    return eventStream;
  }).catch((error: unknown) => {
    gateway.storage.recordError(error);
    metrics?.refusals.add(1, { 'error.type': toFailure(error).code });
    throw error;
  });
}

function getTraceId(span: Span): string {
  const context = span.spanContext();
  // With tracing disabled, a random id still correlates the run's log lines.
  return isSpanContextValid(context) ? context.traceId : crypto.randomUUID().replaceAll('-', '');
}

async function prepareJob(
  { store }: Gateway,
  identity: Identity,
  request: RunRequest,
  traceId: string,
  credential?: Credential,
): Promise<Job> {
  const { configuration, ...conversation } = await loadConversation(store, identity, request);
  const caller = await resolveCaller(configuration, identity, credential);
  if (credential?.kind === 'embed') requireEmbedChatRequest(request);
  return {
    runId: newId(),
    traceId,
    identity,
    ...conversation,
    question: request.content,
    admittedAt: Date.now(),
    knowledgeId: request.knowledgeId,
    canApprove: request.canApprove,
    ...(await snapshotRunTarget(caller, request)),
  };
}

/**
 * Only an inserted run counts toward the limits, and a duplicate `requestId` is never rate
 * limited.
 */
async function insertRunWithinLimits(
  gateway: Gateway,
  job: Job,
  requestId: string,
  credential?: Credential,
): Promise<boolean> {
  try {
    await gateway.queueDepthLimiter.reserveCapacity();
    await gateway.limits.acquireSlot(job, credential);
  } catch (error) {
    const isLimitError = hasCode(error, 'rate_limited', 'queue_full');
    if (isLimitError && (await findRunByRequestId(gateway, job, requestId))) return false;
    throw error;
  }
  let isInserted = false;
  try {
    isInserted = await insertRun(gateway.store.db, job, requestId);
    return isInserted;
  } finally {
    if (!isInserted) await gateway.limits.releaseSlot(job);
  }
}

async function findRunByRequestId(
  { store }: Gateway,
  job: Job,
  requestId: string,
): Promise<{ id: string; question: string } | undefined> {
  const [earlier] = await store.db
    .select({ id: runs.id, question: runs.question })
    .from(runs)
    .where(and(eq(runs.sessionId, job.sessionId), eq(runs.requestId, requestId)));
  return earlier;
}

/**
 * The run was not inserted: either `requestId` is a duplicate, or the session has an active run.
 */
async function subscribeToDuplicateRun(
  gateway: Gateway,
  job: Job,
  requestId: string,
): Promise<RunEventStream> {
  const existingRun = await findRunByRequestId(gateway, job, requestId);
  if (!existingRun) {
    const message = 'This session is still answering. Wait for that run, or cancel it.';
    throw new TallybusError('session_busy', message);
  }
  if (existingRun.question !== job.question) {
    throw new TallybusError('conflict', 'This requestId was already used for another question.');
  }
  return subscribeToRun(gateway, job.identity, existingRun.id, 0);
}

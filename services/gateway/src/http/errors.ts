import { errorStatus, type Failure, TallybusError, toFailure } from '@tallybus/contracts/errors';
import type { Logger } from '@tallybus/runtime/logger';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import type { App } from '../gateway.ts';

/** Converts `err` to a client-safe failure, and logs internal errors, whose details it hides. */
export function reportFailure(err: unknown, logger: Logger): Failure {
  const failure = toFailure(err);
  if (failure.code === 'internal') logger.error({ err }, 'request failed');
  return failure;
}

export function convertFastifyError(
  error: FastifyError,
  { routeOptions }: FastifyRequest,
): unknown {
  // Fastify sets `statusCode` on a validator's error, which must keep its `issues`.
  if (error instanceof TallybusError) return error;
  if (error.statusCode === undefined || error.statusCode >= 500) return error;
  if (error.code === 'FST_ERR_CTP_BODY_TOO_LARGE') {
    const message = `The body is over this route's limit of ${routeOptions.bodyLimit / 2 ** 20} MB.`;
    return new TallybusError('too_large', message);
  }
  if (error.code === 'FST_ERR_CTP_INVALID_MEDIA_TYPE') {
    return new TallybusError('invalid_request', 'Send JSON, with Content-Type: application/json.');
  }
  const code = error.statusCode === 413 ? 'too_large' : 'invalid_request';
  return new TallybusError(code, error.message);
}

export function isRuoyiClient({ headers }: FastifyRequest): boolean {
  return Boolean(headers.clientid);
}

type ErrorHandler = (error: FastifyError, request: FastifyRequest, reply: FastifyReply) => void;

/** Also for `frameworkErrors`, which are those that come before a route is found. */
export function createErrorSender(logger: Logger): ErrorHandler {
  return (error, request, reply) => {
    const { code, message, retryAfterSeconds, issues } = reportFailure(
      convertFastifyError(error, request),
      logger,
    );
    if (retryAfterSeconds !== undefined) reply.header('retry-after', retryAfterSeconds);
    // RuoYi's clients read the body's code, and only under HTTP 200.
    const status = isRuoyiClient(request) ? 200 : errorStatus[code];
    reply
      .status(status)
      .send({ code: errorStatus[code], msg: message, data: null, error: code, issues });
  };
}

export function registerErrorHandlers(app: App, logger: Logger): void {
  app.setNotFoundHandler(({ method, url }) => {
    throw new TallybusError('not_found', `There is no route ${method} ${url.split('?')[0]}.`);
  });
  app.setErrorHandler(createErrorSender(logger));
}

import {
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SseError,
} from '@modelcontextprotocol/client';
import { TallybusError } from '@tallybus/contracts/errors';
import { ServerFault } from './server-fault.ts';

/** The specification asks for 404 when a session is unknown; the SDK's own servers send 400. */
const unknownSessionStatuses = [400, 404];

/** Words an error of the SDK for the user. HTTP bodies and addresses stay out: they may hold keys. */
export function describeFault(error: unknown, redact: (text: string) => string): TallybusError {
  if (error instanceof TallybusError) return error;
  if (error instanceof ProtocolError) {
    return new ServerFault(
      'answered',
      redact(`MCP error ${error.code}: ${error.message}`).slice(0, 2000),
    );
  }
  if (error instanceof SdkHttpError) return describeStatus(error.status);
  if (error instanceof SdkError) return describeSdkError(error, redact);
  if (error instanceof SseError && (error.code ?? 0) > 0) return describeStatus(error.code ?? 0);
  if (error instanceof SseError) return new ServerFault('lost', 'The event stream failed.');

  const cause = error instanceof Error ? (error.cause ?? error) : undefined;
  if (cause instanceof TallybusError) return cause;
  const code = cause instanceof Error && 'code' in cause ? cause.code : undefined;
  if (code === 'ENOENT') return new ServerFault('lost', 'The command, or its cwd, was not found.');
  if (typeof code === 'string') return new ServerFault('lost', `The connection failed (${code}).`);
  return new ServerFault('lost', 'The server did not answer in the Model Context Protocol.');
}

function describeSdkError(error: SdkError, redact: (text: string) => string): TallybusError {
  switch (error.code) {
    case SdkErrorCode.RequestTimeout:
      return new ServerFault('silent', 'The server did not answer in time.');
    case SdkErrorCode.ConnectionClosed:
      return new ServerFault('lost', 'The server closed the connection.');
    case SdkErrorCode.UnsupportedResultType:
      return new ServerFault(
        'answered',
        'The server requested further input, which is not supported.',
      );
    default:
      return describeFault(error.cause, redact);
  }
}

function describeStatus(status: number): ServerFault {
  const advice =
    status === 401 || status === 403
      ? ' Check the headers of its record, or sign in with OAuth.'
      : '';
  const message = `The server answered with HTTP ${status}.${advice}`;
  if (unknownSessionStatuses.includes(status)) return new ServerFault('rejected', message, status);
  // A 5xx may come from a proxy, after the server has acted.
  return new ServerFault(status >= 500 ? 'lost' : 'answered', message, status);
}

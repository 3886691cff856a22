import { SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { hasCode } from '@tallybus/contracts/errors';
import type { LocalServer, RemoteServer } from '@tallybus/contracts/mcp-server-config';
import { guardedFetch } from '@tallybus/runtime/outbound-http';
import { authorizeFetch } from '../oauth/authorized-fetch.ts';
import { limitMessages } from './limit-messages.ts';
import { isFault, ServerFault } from './server-fault.ts';
import type { ServerSettings } from './server-settings.ts';
import { type Negotiation, Session } from './session.ts';

const stderrKept = 4000;
const stderrShown = 600;
/** How a server with only the older SSE transport answers a Streamable HTTP handshake. */
const olderServerStatuses = [400, 404, 405];

/** `onChange` is called when the session ends, or the server's functions change. */
export function openSession(
  settings: ServerSettings,
  signal: AbortSignal,
  onChange: () => void,
): Promise<Session> {
  const { config } = settings;
  const create = (negotiation: Negotiation): Session =>
    new Session(settings.redact, negotiation, onChange);
  if (!('command' in config)) return dial(create, config, settings, signal);
  // The version probe starts the command a second time, so it follows a rejected `initialize` only.
  return startCommand(create('legacy'), config, settings, signal).catch((error) => {
    if (!isFault(error, 'answered')) throw error;
    return startCommand(create('auto'), config, settings, signal);
  });
}

async function startCommand(
  session: Session,
  server: LocalServer,
  { redact }: ServerSettings,
  signal: AbortSignal,
): Promise<Session> {
  // Of our own environment, the SDK passes on only HOME, LOGNAME, PATH, SHELL, TERM and USER.
  const transport = new StdioClientTransport({ ...server, stderr: 'pipe' });
  let stderr = '';
  transport.stderr?.on('data', (chunk) => {
    stderr = (stderr + chunk).slice(-stderrKept);
  });
  try {
    return await session.connect(transport, signal);
  } catch (error) {
    if (error instanceof ServerFault) error.stderr = redact(stderr).trim().slice(-stderrShown);
    throw error;
  }
}

async function dial(
  create: (negotiation: Negotiation) => Session,
  server: RemoteServer,
  { trusted, tokens }: ServerSettings,
  signal: AbortSignal,
): Promise<Session> {
  const plainFetch = guardedFetch({ trusted });
  const send =
    tokens && (await tokens.getToken())
      ? authorizeFetch(plainFetch, server.baseUrl, tokens)
      : plainFetch;
  function connect(
    Transport: typeof SSEClientTransport | typeof StreamableHTTPClientTransport,
    negotiation: Negotiation = 'legacy',
  ): Promise<Session> {
    const session = create(negotiation);
    const transport = new Transport(new URL(server.baseUrl), {
      requestInit: { headers: server.headers },
      async fetch(url, init) {
        try {
          return limitMessages(await send(url, init), (fault) => session.abandon(fault));
        } catch (error) {
          if (Transport === SSEClientTransport && hasCode(error, 'address_refused'))
            session.abandon(error);
          throw error;
        }
      },
    });
    return session.connect(transport, signal);
  }

  if (server.transport === 'sse') return connect(SSEClientTransport);
  try {
    return await connect(StreamableHTTPClientTransport, 'auto').catch((error) => {
      // Some older servers respond to the probe with HTTP 500 or an invalid message.
      if (!isFault(error, 'lost')) throw error;
      return connect(StreamableHTTPClientTransport);
    });
  } catch (error) {
    const status = error instanceof ServerFault ? error.httpStatus : undefined;
    if (server.transport || !olderServerStatuses.includes(status ?? 0)) throw error;
    return connect(SSEClientTransport).catch(() => Promise.reject(error));
  }
}

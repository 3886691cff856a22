import { TallybusError } from '@tallybus/contracts/errors';
import type { ChatRequest } from '@tallybus/contracts/socket-frames';

/** The only routes that accept an embed token, whatever permission they require of an account. */
const embedRoutes = new Set([
  'GET /agent/agent/agentOptions',
  'POST /system/session',
  'GET /system/session/list',
  'GET /system/session/:id/turns',
  'DELETE /system/session/:ids',
  'POST /chat/send',
  'GET /agent/run/:id',
  'GET /agent/run/:id/sources',
  'POST /agent/run/:id/cancel',
  'POST /agent/run/:id/approve',
  'GET /agent/result/:id',
  'GET /agent/result/:id/rows',
  'POST /agent/result/:id/chart',
  'GET /agent/result/:id/export',
]);

export function requireEmbedRoute(method: string, url: string | undefined): void {
  if (embedRoutes.has(`${method} ${url}`)) return;
  const message = `An embed token cannot call ${method} ${url}. It allows only chat and its own results.`;
  throw new TallybusError('forbidden', message);
}

/** Rejects plain chat, workflows and the tenant's shared knowledge bases. */
export function requireEmbedChatRequest(
  request: Pick<ChatRequest, 'agentId' | 'knowledgeId' | 'enableWorkFlow'>,
): void {
  if (request.agentId && !request.knowledgeId && !request.enableWorkFlow) return;
  throw new TallybusError(
    'forbidden',
    'An embed token requires one of its agents as agentId, and allows neither knowledgeId nor enableWorkFlow.',
  );
}

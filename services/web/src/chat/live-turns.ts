import type { Question } from '@tallybus/client/client';
import { ClientError } from '@tallybus/client/client-error';
import type { RunStream } from '@tallybus/client/run-stream';
import { client, noticeEndedLogin, token } from '../api/client.ts';
import { refresh } from '../api/query-client.ts';
import { Store } from '../api/store.ts';
import { loadCharts } from '../results/lazy-chart.tsx';
import { keepResultOf } from '../results/queries.ts';
import { type Answerer, advance, type Turn } from './turn.ts';

/** The runs that this page has asked for or is following. They go on while the user is elsewhere. */
export const liveTurns = new Store<Turn[]>([]);
token.subscribe(() => liveTurns.set([]));

const followAgainMs = 3000;
let asked = 0;

export function turnsPath(sessionId: string): string {
  return `/system/session/${sessionId}/turns`;
}

/** Asks in a new conversation, and gives its id. */
export async function startConversation(question: string, answerer: Answerer): Promise<string> {
  const title = [...question.replace(/\s+/g, ' ').trim()].slice(0, 80).join('');
  const sessionId = await client.createSession(title);
  ask(sessionId, question, answerer);
  void refresh('/system/session/list');
  return sessionId;
}

export function ask(sessionId: string, question: string, answerer: Answerer): void {
  const key = `asked-${++asked}`;
  const turn: Turn = {
    key,
    sessionId,
    question,
    answerer,
    status: 'running',
    steps: [],
    parts: [],
  };
  // A question that was refused is not part of the conversation.
  const kept = liveTurns.get().filter(({ runId, status }) => runId || status === 'running');
  liveTurns.set([...kept, turn]);
  client.ask({ sessionId, content: question, ...getFields(answerer) }).then(
    (stream) => {
      update(key, (it) => ({ ...it, runId: stream.runId }));
      return follow(turn, stream);
    },
    (error: unknown) => {
      noticeEndedLogin(error);
      const code = error instanceof ClientError ? error.code : 'internal';
      const failure = { code, message: (error as Error).message };
      update(key, (it) => ({ ...it, status: 'failed', error: failure }));
    },
  );
}

/** Replays a stored run that has not ended, and then follows it. */
export function rejoin(turn: Turn): void {
  if (!turn.runId || liveTurns.get().some(({ runId }) => runId === turn.runId)) return;
  liveTurns.set([...liveTurns.get(), turn]);
  void follow(turn, client.subscribe(turn.runId));
}

/** From here on the stored turns are shown, which follow the user's access. */
export function forgetEnded(sessionId: string): void {
  liveTurns.set(
    liveTurns.get().filter((it) => it.sessionId !== sessionId || it.status === 'running'),
  );
}

function getFields({ kind, id, inputs, thinks }: Answerer): Partial<Question> {
  if (kind === 'agent') return { agentId: id };
  if (kind === 'model') return { model: id, enableThinking: thinks };
  return { enableWorkFlow: true, workFlowRunner: { uuid: id, inputs } };
}

async function follow({ key, sessionId, answerer }: Turn, stream: RunStream): Promise<void> {
  // The wait for an answer is the time to fetch what will draw it.
  if (answerer.kind !== 'model') loadCharts().catch(() => {});
  try {
    for await (const event of stream) {
      keepResultOf(event);
      update(key, (turn) => advance(turn, event));
    }
  } catch (error) {
    noticeEndedLogin(error);
    // The stored turn takes over: it has either ended, or is joined again.
    await new Promise((resolve) => setTimeout(resolve, followAgainMs));
    liveTurns.set(liveTurns.get().filter((turn) => turn.key !== key));
  }
  await refresh(turnsPath(sessionId));
}

function update(key: string, change: (turn: Turn) => Turn): void {
  liveTurns.set(liveTurns.get().map((turn) => (turn.key === key ? change(turn) : turn)));
}

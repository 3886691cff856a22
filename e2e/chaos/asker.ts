import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RunEvent } from '@tallybus/contracts/events';
import type { ClientFrame, ServerFrame } from '@tallybus/contracts/socket-frames';
import { WebSocket } from 'ws';
import type { Scene } from './scene.ts';
import { getQuestion } from './workload.ts';

/** All that one client was sent, just as it came: nothing is sorted and no duplicate dropped. */
export interface Asked {
  number: number;
  sessionId: string;
  runId?: string;
  events: RunEvent[];
  sockets: number;
  /** A refusal that gave no reason to try again. */
  refusal?: string;
}

/** A gateway that is paused closes nothing, so a client leaves it after this much silence. */
const silenceMs = 3000;
const retryMs = 200;

/** Asks one question and follows it to its end, changing gateway whenever one fails it. */
export async function ask(scene: Scene, number: number, sessionId: string): Promise<Asked> {
  const asked: Asked = { number, sessionId, events: [], sockets: 0 };
  for (;;) {
    const url = scene.gatewayUrls[(number + asked.sockets++) % scene.gatewayUrls.length];
    const socket = new WebSocket(`${url?.replace('http', 'ws')}/ws`, { handshakeTimeout: 3000 });
    await follow(scene, asked, socket).catch(() => {});
    if (asked.refusal || asked.events.at(-1)?.type === 'run.finished') return asked;
    await sleep(retryMs);
  }
}

async function follow({ apiKey, agentId }: Scene, asked: Asked, socket: WebSocket): Promise<void> {
  const send = (frame: ClientFrame): void => socket.send(JSON.stringify(frame));
  await once(socket, 'open');
  const silence = setTimeout(() => socket.terminate(), silenceMs);
  socket.on('message', (data) => {
    silence.refresh();
    if (take(asked, JSON.parse(data.toString()))) socket.terminate();
  });

  const { number, sessionId, runId, events } = asked;
  send({ type: 'auth', token: apiKey });
  if (runId) send({ type: 'subscribe', runId, after: events.at(-1)?.seq ?? 0 });
  else
    send({
      type: 'chat',
      requestId: `${number}`,
      sessionId,
      agentId,
      content: getQuestion(number),
    });
  await once(socket, 'close').finally(() => clearTimeout(silence));
}

/** True if the socket has nothing more to give. */
function take(asked: Asked, frame: ServerFrame): boolean {
  switch (frame.type) {
    case 'ready':
    case 'pong':
      return false;
    case 'accepted':
      asked.runId = frame.runId;
      return false;
    case 'refused':
      if (frame.retryAfterSeconds === undefined) asked.refusal ??= `${frame.error}: ${frame.msg}`;
      return true;
    default:
      asked.events.push(frame);
      return frame.type === 'run.finished';
  }
}

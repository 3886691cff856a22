import { createInbox, type Msg, type MsgHdrs, type NatsConnection } from '@nats-io/transport-node';
import { beatHeader } from './request-protocol.ts';

export type Answer = Msg | 'absent' | 'silent';

interface AskOptions {
  headers: MsgHdrs;
  /** How long to wait for the answer, or for the next beat. */
  silenceMs: number;
  signal?: AbortSignal;
  /** Told the reply subject when nobody listens on it any more. */
  onGiveUp?(reply: string): void;
}

const noResponders = 503;

/** Matches answers to messages. The client's own `request` builds an unused Error for each. */
export class Inbox {
  readonly #connection: NatsConnection;
  readonly #name: string;
  readonly #waiting = new Map<string, (message: Msg) => void>();
  #sent = 0;

  constructor(connection: NatsConnection, prefix: string) {
    this.#connection = connection;
    this.#name = createInbox(prefix);
    connection.subscribe(`${this.#name}.*`, {
      callback: (error, message) => {
        if (!error) this.#waiting.get(message.subject)?.(message);
      },
    });
  }

  ask(subject: string, payload: Uint8Array, options: AskOptions): Promise<Answer> {
    const { headers, silenceMs, signal, onGiveUp } = options;
    const reply = `${this.#name}.${++this.#sent}`;
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      this.#connection.publish(subject, payload, { reply, headers });
      const forget = (): void => {
        clearTimeout(silence);
        signal?.removeEventListener('abort', giveUp);
        this.#waiting.delete(reply);
      };
      const giveUp = (): void => {
        forget();
        if (!this.#connection.isClosed()) onGiveUp?.(reply);
        if (signal?.aborted) reject(signal.reason);
        else resolve('silent');
      };
      const silence = setTimeout(giveUp, silenceMs);
      signal?.addEventListener('abort', giveUp);
      this.#waiting.set(reply, (message) => {
        if (message.headers?.has(beatHeader)) {
          silence.refresh();
          return;
        }
        forget();
        resolve(message.headers?.code === noResponders ? 'absent' : message);
      });
    });
  }
}

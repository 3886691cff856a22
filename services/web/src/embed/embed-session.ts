import { TallybusClient } from '@tallybus/client/client';
import { ClientError } from '@tallybus/client/client-error';
import type { RunEvent } from '@tallybus/contracts/events';

export type TokenProvider = () => string | Promise<string>;

/** One conversation, which replaces its token when the gateway rejects it. */
export class EmbedSession {
  readonly #client: TallybusClient;
  readonly #getToken: TokenProvider;
  #sessionId: string | undefined;
  #runId: string | undefined;
  #isCancelled = false;
  #isClosed = false;

  constructor(url: string, getToken: TokenProvider) {
    this.#client = new TallybusClient({ url });
    this.#getToken = getToken;
  }

  /** Without `agentId`, asks the first agent that the token allows. */
  async *ask(content: string, agentId: string | undefined): AsyncGenerator<RunEvent> {
    const client = this.#client;
    const requestId = crypto.getRandomValues(new Uint32Array(4)).join('-');
    this.#runId = undefined;
    this.#isCancelled = false;
    let lastSeq = 0;
    let isTokenNew = false;
    for (;;) {
      try {
        if (client.token === undefined) {
          client.token = await this.#getToken();
          isTokenNew = true;
        }
        agentId ??= (await client.agents())[0]?.id;
        this.#sessionId ??= await client.createSession(content.slice(0, 100));
        if (this.#isClosed) return;
        const question = { requestId, sessionId: this.#sessionId, agentId, canApprove: false };
        // The same `requestId` resumes the run after a token has expired in mid-answer.
        const stream = await client.ask({ ...question, content });
        this.#runId = stream.runId;
        if (this.#isCancelled) this.cancel();
        for await (const event of stream) {
          if (event.seq <= lastSeq) continue;
          lastSeq = event.seq;
          isTokenNew = false;
          yield event;
        }
        return;
      } catch (error) {
        const code = error instanceof ClientError && error.code;
        if (code === 'session_not_found') this.#sessionId = undefined;
        if (code !== 'not_logged_in') throw error;
        client.close();
        client.token = undefined;
        if (isTokenNew) throw error;
      }
    }
  }

  cancel(): void {
    this.#isCancelled = true;
    if (this.#runId) this.#client.cancel(this.#runId);
  }

  close(): void {
    this.#isClosed = true;
    this.#client.close();
  }
}

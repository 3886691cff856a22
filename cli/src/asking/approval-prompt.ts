import { createInterface } from 'node:readline/promises';
import type { TallybusClient } from '@tallybus/client/client';
import type { EventOf, RunEvent } from '@tallybus/contracts/events';
import { showProgress } from '../terminal/messages.ts';
import { printableJson, printableLine } from '../terminal/printable.ts';

interface Terminal {
  input: NodeJS.ReadableStream & { isTTY?: boolean };
  output: NodeJS.WritableStream & { isTTY?: boolean };
}

/** Asks the person at the terminal about each call that needs their approval. */
export class ApprovalPrompt {
  readonly #client: Pick<TallybusClient, 'approve'>;
  readonly #terminal: Terminal;
  #asking = new AbortController();

  constructor(
    client: Pick<TallybusClient, 'approve'>,
    terminal: Terminal = { input: process.stdin, output: process.stderr },
  ) {
    this.#client = client;
    this.#terminal = terminal;
  }

  get canApprove(): boolean {
    return Boolean(this.#terminal.input.isTTY && this.#terminal.output.isTTY);
  }

  /** Does not wait for the answer, since the run may expire, be cancelled or be approved elsewhere. */
  follow(event: RunEvent): void {
    if (event.type === 'approval.resolved') this.close();
    if (event.type !== 'approval') return;
    this.#asking = new AbortController();
    const { signal } = this.#asking;
    this.#ask(event, signal).catch((error: Error) => {
      if (!signal.aborted) showProgress(error.message);
    });
  }

  close(): void {
    this.#asking.abort();
  }

  async #ask(event: EventOf<'approval'>, signal: AbortSignal): Promise<void> {
    const call = `${printableLine(event.tool)} ${printableJson(event.arguments)}`;
    // Without raw mode, Ctrl-C stays a signal and cancels the run as it does at any other time.
    const lines = createInterface({ ...this.#terminal, terminal: false, signal });
    this.#terminal.output.write(`${call}\nApprove? [y/N] `);
    const { value: answer = '' } = await lines[Symbol.asyncIterator]().next();
    lines.close();
    if (signal.aborted) return;
    await this.#client.approve(event.runId, event.callId, /^y(es)?$/i.test(answer.trim()));
  }
}

import { ClientError } from '@tallybus/client/client-error';
import { TallybusError } from '@tallybus/contracts/errors';
import { Conversation, type ConversationOptions } from '../asking/conversation.ts';
import { putQuestion } from '../asking/put-question.ts';
import { withClient } from '../stack/with-client.ts';
import { getExitCode } from '../terminal/exit-code.ts';
import { showFailure, showProgress } from '../terminal/messages.ts';
import { typedLines } from '../terminal/typed-lines.ts';

const guide = 'Ask a question. /new starts over, Ctrl-C stops an answer, /exit or Ctrl-D leaves.';

export async function chat(options: ConversationOptions): Promise<void> {
  await withClient('chat', options.url, async (_, target) =>
    converse(await Conversation.open(target, options)),
  );
}

async function converse(conversation: Conversation): Promise<void> {
  const { isTTY } = process.stdin;
  let stopAnswer: (() => void) | undefined;
  // It stays between answers too, since under npm one Ctrl-C arrives twice.
  if (isTTY) process.on('SIGINT', () => stopAnswer?.());
  if (isTTY) showProgress(guide);

  for await (const line of typedLines()) {
    if (line === '/exit') return;
    if (line === '/new') conversation.startOver();
    else if (line.startsWith('/')) showProgress(guide);
    else {
      const { promise: stopped, resolve } = Promise.withResolvers<void>();
      stopAnswer = resolve;
      await putQuestion(conversation, line, { stopped }).catch((error) => {
        if (!(error instanceof TallybusError || error instanceof ClientError)) throw error;
        showFailure(error);
        // A person has seen the failure and gone on. A script has only the exit code.
        if (!isTTY) process.exitCode = getExitCode(error);
      });
      console.log();
    }
  }
}

import { existsSync } from 'node:fs';
import { dirname, extname, resolve } from 'node:path';
import { TallybusError } from '@tallybus/contracts/errors';
import type { ConversationOptions } from '../asking/conversation.ts';
import type { OutputOptions } from '../asking/put-question.ts';
import { withClient } from '../stack/with-client.ts';
import { stopSignal } from '../stop-signal.ts';

type AskOptions = ConversationOptions & OutputOptions;

export async function ask(words: string[], options: AskOptions): Promise<void> {
  // A workflow that takes only inputs needs no question.
  const question = words.length > 0 ? words.join(' ') : (options.workflow ?? '');
  checkInput(question, options);
  const loading = Promise.all([
    import('../asking/conversation.ts'),
    import('../asking/put-question.ts'),
  ]);
  await withClient('ask', options.url, async (_, target) => {
    const [{ Conversation }, { putQuestion }] = await loading;
    const conversation = await Conversation.open(target, options);
    await putQuestion(conversation, question, { ...options, stopped: stopSignal() });
  });
}

/** Refuses what would fail anyway, before any server starts. */
function checkInput(question: string, { chart, input, workflow }: AskOptions): void {
  const refusal =
    (question.trim() === '' && 'Give a question, such as: tallybus ask "Sales by region"') ||
    (input && workflow === undefined && '--input goes with --workflow.') ||
    (chart !== undefined && chartFileProblem(chart));
  if (refusal) throw new TallybusError('invalid_request', refusal);
}

function chartFileProblem(file: string): string | undefined {
  if (extname(file).toLowerCase() !== '.svg') return '--chart takes a file name that ends in .svg.';
  const folder = dirname(resolve(file));
  return existsSync(folder) ? undefined : `Cannot save the chart: there is no folder ${folder}.`;
}

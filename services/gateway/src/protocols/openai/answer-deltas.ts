import { AnswerText } from '@tallybus/answer/answer-text';
import { detectLanguage } from '@tallybus/answer/detect-language';
import { TallybusError } from '@tallybus/contracts/errors';
import type { RunEvent } from '@tallybus/contracts/events';
import { runs } from '@tallybus/store/tables/runs';
import { eq } from 'drizzle-orm';
import type { Gateway } from '../../gateway.ts';
import type { ChartImages } from './chart-images.ts';
import type { AnswerDelta } from './completion.ts';
import type { Conversation } from './conversation.ts';

interface AnswerOptions {
  conversation: Conversation;
  streamed: boolean;
  images: ChartImages;
}

/** A run's answer as text, which throws unless the run completes. */
export async function* streamAnswerDeltas(
  { store, logger }: Gateway,
  events: AsyncIterable<RunEvent>,
  { conversation, streamed, images }: AnswerOptions,
): AsyncGenerator<AnswerDelta> {
  const text = new AnswerText(detectLanguage(conversation.question));
  let sent = '';
  for await (const event of events) {
    if (event.type === 'chart') images.addChart(event);
    if (event.type === 'reasoning') {
      yield { reasoning_content: event.delta };
    } else if (event.type === 'run.finished') {
      const { runId, error, usage } = event;
      if (error) throw TallybusError.from(error);
      // Unlike a stream, a whole answer can leave out what was withdrawn.
      const content = streamed ? '' : images.insertImages(event.content);
      await store.db
        .update(runs)
        .set({ turnDigest: conversation.computeDigest(sent + content) })
        .where(eq(runs.id, runId))
        .catch((err) => logger.warn({ runId, err }, 'a follow-up will have only the text'));
      yield { content, usage };
      return;
    } else if (streamed) {
      const content = images.insertImages(text.add(event));
      sent += content;
      yield { content };
    }
  }
  throw new TallybusError('cancelled', 'The request was closed, which cancelled the run.');
}

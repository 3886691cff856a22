import type { AnswerText } from '@tallybus/answer/answer-text';
import type { Failure } from '@tallybus/contracts/errors';
import type { RunEvent } from '@tallybus/contracts/events';

/** At three bytes a character, the row fits MariaDB's default `max_allowed_packet` of 16 MB. */
const maxAnswerLength = 3_500_000;

export const answerTooLarge: Failure = {
  code: 'budget_exceeded',
  message: `The answer was cut at the limit of ${maxAnswerLength} characters. Ask for less.`,
};

/** Adds `events` to `text`, and returns those before the first that takes it past the limit. */
export function limitAnswerEvents(events: RunEvent[], text: AnswerText): RunEvent[] {
  let length = 0;
  const excessIndex = events.findIndex((event) => {
    length += text.add(event).length;
    return length > maxAnswerLength;
  });
  return excessIndex === -1 ? events : events.slice(0, excessIndex);
}

import type { AnswerPart } from '@tallybus/contracts/answer-parts';
import type { RunEvent } from '@tallybus/contracts/events';
import type { ProseNumber } from '@tallybus/contracts/prose-numbers';

/** The parts after one more event. Those that did not change keep their identity. */
export function applyAnswerEvent(parts: AnswerPart[], event: RunEvent): AnswerPart[] {
  switch (event.type) {
    case 'text': {
      const last = parts.at(-1);
      return last?.type === 'text' && last.stepId === event.stepId
        ? parts.with(-1, { ...last, text: last.text + event.delta })
        : [...parts, { type: 'text', stepId: event.stepId, text: event.delta }];
    }
    case 'text.reset':
      return parts.filter((part) => part.type !== 'text' || part.stepId !== event.stepId);
    case 'table': {
      const { id: resultId, rowCount } = event.result;
      return event.intermediate ? parts : [...parts, { type: 'result', resultId, rowCount }];
    }
    case 'chart': {
      const { resultId, spec } = event;
      const table = parts.findLast(
        (part) => part.type === 'result' && part.resultId === resultId && !part.spec,
      );
      return table
        ? parts.map((part) => (part === table ? { ...part, spec } : part))
        : [...parts, { type: 'result', resultId, spec }];
    }
    case 'notice':
      return [...parts, { type: 'notice', code: event.code, message: event.message }];
    case 'sources': {
      const documents = [...new Set(event.sources.map(({ sourceName }) => sourceName))];
      return [...parts, { type: 'sources', documents }];
    }
    case 'run.finished':
      return attachNumbers(parts, event.numbers);
    default:
      return parts;
  }
}

/** Gives each text part the numbers of its step. */
export function attachNumbers(parts: AnswerPart[], numbers: ProseNumber[] = []): AnswerPart[] {
  return parts.map((part) => {
    if (part.type !== 'text') return part;
    const stepNumbers = numbers.filter(({ stepId }) => stepId === part.stepId);
    return stepNumbers.length > 0 ? { ...part, numbers: stepNumbers } : part;
  });
}

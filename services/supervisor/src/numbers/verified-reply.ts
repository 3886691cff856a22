import { applyAnswerEvent } from '@tallybus/answer/answer-parts';
import { detectLanguage } from '@tallybus/answer/detect-language';
import { TallybusError } from '@tallybus/contracts/errors';
import type { ProseNumber } from '@tallybus/contracts/prose-numbers';
import type { ChatReply } from '@tallybus/model/messages';
import { asData } from '../results/as-data.ts';
import { askModel, type Question, type TextSink } from '../run/ask-model.ts';
import type { Run } from '../run/run.ts';
import { loadEvidence } from './load-evidence.ts';
import { withVerifiedNumbers } from './number-gate.ts';
import { type CheckedNumber, markUnverified, verifyProse } from './verify-prose.ts';

interface ProseOutput {
  /** The step whose `text` events `sink` emits. */
  stepId: string;
  sink: TextSink;
  filter(sink: TextSink): TextSink;
}

interface VerifiedProse {
  numbers: CheckedNumber[];
  /** Set if it differs from the reply's text. */
  text?: string;
}

function getRecordKey(stepId: string): string {
  return `${stepId}/numbers`;
}

/** Asks the model for text that the user reads. An unsupported number is rewritten once, then marked. */
export async function askForProse(
  run: Run,
  question: Question,
  output: ProseOutput,
): Promise<ChatReply> {
  const { stepId, sink, filter } = output;
  const evidence = await loadEvidence(run, question.prompt, stepId);
  const text = filter(evidence ? withVerifiedNumbers(sink, evidence) : sink);
  const reply = await askModel(run, { ...question, text });
  if (!evidence || !/[\d０-９]/.test(reply.text)) return reply;

  // It starts from the logged reply and the logged text, so a takeover can resume at any point.
  const verified = await run.journal.once(
    getRecordKey(stepId),
    async (): Promise<VerifiedProse> => {
      const shown = getShownText(run, stepId);
      let draft = applyFilter(filter, reply.text);
      let numbers = verifyProse(draft, evidence);
      if (shown.trim() === draft.trim()) return { numbers };
      const unverified = numbers.filter(({ status }) => status === 'unverified');
      // A rewrite would separate the text from the tool calls that follow it.
      if (unverified.length > 0 && reply.toolCalls.length === 0) {
        const rewrite = await requestRewrite(run, question, { reply, unverified, shown });
        draft = applyFilter(filter, rewrite) || draft;
        numbers = verifyProse(draft, evidence);
      }
      const marked = markUnverified(draft, numbers, detectLanguage(run.job.question));
      const isContinuation = marked.text.startsWith(shown);
      if (!isContinuation) sink.reset();
      const remainder = marked.text.slice(isContinuation ? shown.length : 0);
      if (remainder !== '') sink.write(remainder);
      sink.end();
      return marked;
    },
  );
  return { ...reply, text: verified.text ?? reply.text };
}

/** The numbers of every verified reply, from the log. */
export async function listProseNumbers({ journal }: Run): Promise<ProseNumber[]> {
  const stepIds = new Set(
    journal.events.flatMap((event) => (event.type === 'text' ? event.stepId : [])),
  );
  const lists = [...stepIds]
    .filter((stepId) => journal.has(getRecordKey(stepId)))
    .map(async (stepId) => {
      const { numbers } = await journal.once<VerifiedProse>(getRecordKey(stepId), async () => ({
        numbers: [],
      }));
      return numbers.map((number) => ({ ...number, stepId }));
    });
  return (await Promise.all(lists)).flat();
}

function getShownText({ journal }: Run, stepId: string): string {
  return journal.events
    .reduce(applyAnswerEvent, [])
    .map((part) => (part.type === 'text' && part.stepId === stepId ? part.text : ''))
    .join('');
}

function applyFilter(filter: ProseOutput['filter'], text: string): string {
  let filtered = '';
  const sink = filter({
    write(delta) {
      filtered += delta;
    },
    reset() {},
    end() {},
  });
  sink.write(text);
  sink.end();
  return filtered.trimStart();
}

/** Returns an empty string if the model gives no rewrite: the first reply is then marked. */
async function requestRewrite(
  run: Run,
  question: Question,
  { reply, unverified, shown }: { reply: ChatReply; unverified: CheckedNumber[]; shown: string },
): Promise<string> {
  const content = [
    `These numbers in your reply are not supported by the data, or belong to another row: ${unverified.map(({ text }) => text).join('; ')}.`,
    'Write the whole reply again, with each one corrected from the data or left out. Call no tool, and do not mention this correction.',
    shown &&
      `The user already sees its start, so keep that unchanged if it is right: ${asData('start', shown.slice(-400))}`,
  ].join('\n');
  try {
    const rewrite = await askModel(run, {
      ...question,
      key: `${question.key}/rewrite`,
      prompt: {
        ...question.prompt,
        messages: [...question.prompt.messages, reply.message, { role: 'user', content }],
      },
    });
    return rewrite.toolCalls.length === 0 ? rewrite.text : '';
  } catch (error) {
    if (run.signal.aborted || !(error instanceof TallybusError)) throw error;
    run.logger.warn({ code: error.code }, 'rewrite of unverified numbers failed');
    return '';
  }
}

import { context, type Span, trace } from '@opentelemetry/api';
import type { ChatReply } from '@tallybus/model/messages';
import { askForProse } from '../numbers/verified-reply.ts';
import type { Question, TextSink } from '../run/ask-model.ts';
import type { Run } from '../run/run.ts';
import { agentSpan } from '../run/span-attributes.ts';

export const chitChatAgent = 'ChitChatAgent';

interface Turn extends Pick<Question, 'prompt' | 'tools' | 'allowsEmptyReply'> {
  stepId: string;
  /** Whose step the words are. */
  agent: string;
  /** Stands between the model and the user. */
  filter(sink: TextSink): TextSink;
}

/** Asks the model, and streams any words in its reply to the user as a step of their own. */
export async function streamModelReply(run: Run, turn: Turn): Promise<ChatReply> {
  const { stepId, agent, filter, ...question } = turn;
  const { journal } = run;
  const started = `${stepId}/started`;
  // Words arrive in the context of the model's connection, which an earlier run may have opened.
  const parent = context.active();
  let span: Span | undefined;

  const sink: TextSink = {
    write(delta) {
      // Many models open a turn of tool calls with an empty line, which is no step.
      if (!span && delta.trim() === '') return;
      span ??= trace.getTracer('tallybus').startSpan(...agentSpan(agent, run.job), parent);
      journal.emit({ type: 'step.started', stepId, agent }, started);
      journal.stream({ type: 'text', stepId, delta });
    },
    reset() {
      if (journal.has(started)) journal.emit({ type: 'text.reset', stepId });
    },
    end() {
      if (!journal.has(started)) return;
      journal.emit({ type: 'step.finished', stepId, agent, status: 'completed' });
    },
  };

  try {
    return await askForProse(run, { ...question, key: stepId }, { stepId, sink, filter });
  } finally {
    span?.end();
  }
}

import { TallybusError } from '@tallybus/contracts/errors';
import type { ModelEndpoint } from '@tallybus/contracts/model';
import { EmptyReplyError } from '@tallybus/model/errors';
import { upgradeLoggedReply } from '@tallybus/model/logged-reply';
import type { ChatMessage, ChatReply, ChatTool } from '@tallybus/model/messages';
import { sendWithinContext } from '../prompt-budget/context-window.ts';
import { type Prompt, renderPrompt } from '../prompt-budget/prompt.ts';
import { TextCallFilter } from '../text-tool-calls/text-call-filter.ts';
import { callWithFallback } from './model-fallback.ts';
import { chatWithinLimits } from './reply-limit.ts';
import type { Run } from './run.ts';

/** Where a reply's text goes as it arrives. */
export interface TextSink {
  write(delta: string): void;
  /** The text so far is withdrawn, because the call starts again. */
  reset(): void;
  end(): void;
}

export interface Question {
  /** Names the call in the run's log. */
  key: string;
  prompt: Prompt;
  tools?: ChatTool[];
  /** The step that the model's reasoning belongs to. */
  stepId?: string;
  text?: TextSink;
  /** Whether a reply with neither text nor a tool call is returned. Otherwise it is an error. */
  allowsEmptyReply?: boolean;
}

/** `passageCount` is how many passages the prompt had space for. */
type LoggedReply = ChatReply & { passageCount?: number };

const maxTextCallRetries = 2;
const textCallReminder = `That tool call was not run, because it was malformed or written as text. \
Call the tool again through the tool-calling interface, or answer in words alone.`;

const emptyReply: ChatReply = {
  text: '',
  toolCalls: [],
  message: { role: 'assistant', content: '' },
  usage: { inputTokens: 0, outputTokens: 0, cachedInputTokens: 0 },
};

/** One model call, within the run's budgets. A reply that is in the log is not asked for again. */
export async function askModel(run: Run, question: Question): Promise<ChatReply> {
  const reply = await run.journal.once(question.key, () =>
    callWithFallback(run, (endpoint) => requestValidReply(run, endpoint, question)),
  );
  const passageCount = reply.passageCount ?? question.prompt.passages?.length ?? 0;
  run.promptedPassageCount = Math.max(run.promptedPassageCount, passageCount);
  return run.job.model ? upgradeLoggedReply(reply, run.job.model) : reply;
}

async function requestValidReply(
  run: Run,
  endpoint: ModelEndpoint,
  question: Question,
): Promise<LoggedReply> {
  const { tools = [], text } = question;
  const filter = new TextCallFilter(tools, (delta) => text?.write(delta));
  let { prompt } = question;
  for (let retryCount = 0; retryCount <= maxTextCallRetries; retryCount++) {
    const reply = await sendWithinContext(run, { endpoint, prompt, tools }, async (fitted) => ({
      ...(await callModel(run, endpoint, { ...question, prompt: fitted }, filter)),
      passageCount: fitted.passages?.length,
    }));
    const resolved = filter.resolveReply(reply);
    if (resolved) {
      text?.end();
      return resolved;
    }
    const reminder: ChatMessage = { role: 'user', content: textCallReminder };
    prompt = { ...prompt, messages: [...question.prompt.messages, reply.message, reminder] };
  }
  throw new TallybusError(
    'model_lacks_tools',
    `The model ${endpoint.name} wrote a malformed tool call as text ${maxTextCallRetries + 1} times. Enable tool calling on its server, or use another model.`,
  );
}

async function callModel(
  run: Run,
  endpoint: ModelEndpoint,
  { prompt, tools, stepId, text, allowsEmptyReply }: Question,
  filter: TextCallFilter,
): Promise<ChatReply> {
  const { job, journal, signal } = run;
  await journal.confirm();
  signal.throwIfAborted();
  checkBudgets(run);
  let lead = '';
  const restart = (): void => {
    filter.reset();
    text?.reset();
    lead = reasoningLead(run);
  };
  // An earlier attempt, or a worker that died in this call, may have left half a reply.
  restart();
  try {
    return await chatWithinLimits({
      endpoint,
      openSecret: (sealed) => run.supervisor.store.secrets.open(sealed),
      messages: renderPrompt(run, prompt),
      tools,
      enableThinking: job.enableThinking,
      signal,
      onText: (delta) => filter.write(delta),
      onReasoning(delta) {
        journal.stream({ type: 'reasoning', stepId, delta: lead + delta });
        lead = '';
      },
      onUsage: (usage) => journal.spend({ modelCalls: 1, ...usage }),
      onRestart: restart,
    });
  } catch (error) {
    if (allowsEmptyReply && error instanceof EmptyReplyError) return emptyReply;
    throw error;
  }
}

/** Clients join all of a run's reasoning, so each attempt's starts a paragraph of its own. */
function reasoningLead({ journal }: Run): string {
  return journal.events.some(({ type }) => type === 'reasoning') ? '\n\n' : '';
}

function checkBudgets({ journal: { usage }, supervisor: { limits } }: Run): void {
  const spent =
    (usage.modelCalls >= limits.modelCalls && `${limits.modelCalls} model calls`) ||
    (usage.inputTokens + usage.outputTokens >= limits.tokens && `${limits.tokens} tokens`);
  if (!spent) return;
  const message = `The run was stopped at its budget of ${spent}. Try a narrower question.`;
  throw new TallybusError('budget_exceeded', message);
}

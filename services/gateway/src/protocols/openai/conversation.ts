import { type EarlierTurn, maxHistoryTurns } from '@tallybus/contracts/job';
import { maxQuestionLength } from '@tallybus/contracts/socket-frames';
import { hashToken } from '@tallybus/store/tokens';
import { removeChartUrls } from './chart-images.ts';
import { getMessageText, getQuestion, type Message } from './request.ts';

/** Some clients send the reasoning back, in front of the answer. */
const leadingReasoning = /^\s*<(think|details)\b.*?<\/\1>/s;

export interface Conversation {
  question: string;
  earlier: EarlierTurn[];
  /** The digest that identifies this turn when the next request repeats `answer`. */
  computeDigest(answer: string): string;
}

/**
 * The client stores the conversation as text. Each turn's digest is chained over all earlier turns,
 * so it identifies the run that produced the answer, and its result, even in a forked chat.
 */
export function readConversation(messages: Message[]): Conversation {
  const question = removeChartUrls(getQuestion(messages));
  const turns: { question: string; answer: string }[] = [];
  const instructions: string[] = [];
  for (const message of messages.slice(0, -1)) {
    const [text, turn] = [removeChartUrls(getMessageText(message)), turns.at(-1)];
    if (message.role === 'user') turns.push({ question: text, answer: '' });
    else if (message.role === 'system' || message.role === 'developer') instructions.push(text);
    else if (message.role === 'assistant' && turn)
      turn.answer += text.replace(leadingReasoning, '');
  }

  let digest = '';
  const hashedTurns = turns.map((turn) => {
    digest = hashTurn(digest, turn.question, turn.answer);
    return { question: truncateText(turn.question), answer: truncateText(turn.answer), digest };
  });
  // Client instructions have user privilege, so they never enter the agent's system prompt.
  const instructionText = truncateText(instructions.join('\n\n').trim());
  const opening = instructionText ? [{ question: instructionText, answer: 'Understood.' }] : [];
  return {
    question,
    earlier: [...opening, ...hashedTurns.slice(-maxHistoryTurns)],
    computeDigest: (answer) => hashTurn(digest, question, removeChartUrls(answer)),
  };
}

/** Clients trim and rewrap what they keep, so white space does not count. */
function hashTurn(...texts: [digest: string, question: string, answer: string]): string {
  return hashToken(JSON.stringify(texts.map((text) => text.replace(/\s+/g, ''))));
}

function truncateText(text: string): string {
  if (text.length <= maxQuestionLength) return text;
  return `${text.slice(0, maxQuestionLength)}\n(The rest is left out.)`;
}

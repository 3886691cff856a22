const maxTitleLength = 60;

/**
 * Chat apps ask the chosen model for titles, tags and suggestions. That is no question about data,
 * so it starts no run: a title is the start of the user's message, and a list is empty.
 */
export function answerMetadataPrompt(prompt: string): string | undefined {
  return answerOpenWebUiTask(prompt) ?? answerLibreChatTitle(prompt);
}

function answerOpenWebUiTask(prompt: string): string | undefined {
  const historyIndex = prompt.indexOf('<chat_history>');
  if (!prompt.startsWith('### Task:') || historyIndex === -1) return undefined;
  const task = prompt.slice(0, historyIndex);
  // Its prompt for an answer from documents starts alike, and is a real question.
  if (task.includes('<context>')) return undefined;
  const key = /"(title|tags|follow_ups|queries)"\s*:/.exec(task)?.[1];
  if (!key) return undefined;
  return JSON.stringify({ [key]: key === 'title' ? extractTitle(prompt.slice(historyIndex)) : [] });
}

function answerLibreChatTitle(prompt: string): string | undefined {
  const isTitle = prompt.slice(0, 200).includes('5-word-or-less title for the conversation');
  return isTitle ? extractTitle(prompt) : undefined;
}

function extractTitle(transcript: string): string {
  const line = /^user: *(\S.*)/im.exec(transcript)?.[1] ?? 'Tallybus';
  return [...line].slice(0, maxTitleLength).join('').trim();
}

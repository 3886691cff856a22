import type { CitedPassage } from '@tallybus/contracts/knowledge';
import type { Language } from '@tallybus/contracts/language';
import { escapeMarkdown } from './markdown.ts';

const words = {
  en: { cited: 'Sources:', consulted: 'Documents consulted:', page: (n: number) => `page ${n}` },
  zh: { cited: '来源：', consulted: '已查阅的文档：', page: (n: number) => `第 ${n} 页` },
};

export function formatPassageLocation(
  { sourceName, page, section }: CitedPassage,
  language: Language,
): string {
  return [sourceName, page && words[language].page(page), section].filter(Boolean).join(', ');
}

/** Lists the cited passages or, if the model cited none, names the documents that it was given. */
export function formatSourcesMarkdown(sources: CitedPassage[], language: Language): string {
  const word = words[language];
  const lines = sources
    .filter(({ cited }) => cited)
    .map(
      (source) => `- [${source.number}] ${escapeMarkdown(formatPassageLocation(source, language))}`,
    );
  if (lines.length > 0) return `${word.cited}\n\n${lines.join('\n')}`;
  const names = new Set(sources.map(({ sourceName }) => escapeMarkdown(sourceName)));
  return `${word.consulted} ${[...names].join(', ')}`;
}

import type { Language } from '@tallybus/contracts/language';
import { savedStore, useStore } from '../api/store.ts';

const chosen = savedStore('language');

export const setLanguage: (language: Language) => void = chosen.set;

export function currentLanguage(): Language {
  return (chosen.get() ?? navigator.language).startsWith('zh') ? 'zh' : 'en';
}

export function useLanguage(): Language {
  useStore(chosen);
  return currentLanguage();
}

/** For `Intl`. It keeps the browser's region, such as en-GB, where that fits the language. */
export function currentLocale(): string {
  const language = currentLanguage();
  if (language === 'zh') return 'zh-CN';
  return navigator.language.startsWith(language) ? navigator.language : language;
}

function markPage(): void {
  document.documentElement.lang = currentLocale();
}
chosen.subscribe(markPage);
markPage();

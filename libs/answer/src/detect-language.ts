import type { Language } from '@tallybus/contracts/language';

/** The language of the few words that code, not a model, adds to an answer. */
export function detectLanguage(question: string): Language {
  const han = question.match(/\p{Script=Han}/gu)?.length ?? 0;
  const words = question.match(/[A-Za-z_]+/g)?.length ?? 0;
  // An English question may well name a Chinese value.
  return han > words ? 'zh' : 'en';
}

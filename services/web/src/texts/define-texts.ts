import { currentLanguage, useLanguage } from './language.ts';

export interface TextsHook<Texts> {
  (): Texts;
  /** For code outside a component. */
  current(): Texts;
}

/**
 * Declares a feature's texts, in its own `texts.ts`, and gives the hook that reads them. A text
 * with a blank is a function. The compiler checks that Chinese has all that English has.
 */
export function defineTexts<Texts>(texts: { en: Texts; zh: NoInfer<Texts> }): TextsHook<Texts> {
  const useTexts = (): Texts => texts[useLanguage()];
  return Object.assign(useTexts, { current: () => texts[currentLanguage()] });
}

import type { Skill } from '@tallybus/contracts/skills';

/** Words that turn up in the description of any skill. */
const commonplace = new Set(
  'about asks data from have into show skill that their them then this used user what when which with 使用 用户 用于 数据'.split(
    ' ',
  ),
);
const sharedWordsNeeded = 2;
/** Splitting text into words slows down more than linearly with its length. */
const maxReadLength = 2000;

let segmenter: Intl.Segmenter | undefined;

/**
 * Whether a question has the skill's name or one of its keywords or, if it lists none, two words
 * of its description. A miss loses nothing: the planner can still ask for the skill.
 */
export function isSkillRelevant({ name, keywords, description }: Skill, question: string): boolean {
  const asked = getWords(question);
  const hasPhrase = (phrase: string): boolean =>
    ` ${asked.join(' ')} `.includes(` ${getWords(phrase).join(' ')} `);
  if ([name, ...keywords].some(hasPhrase)) return true;
  if (keywords.length > 0) return false;
  const telling = new Set(getWords(description).filter(isTelling));
  return new Set(asked.filter((word) => telling.has(word))).size >= sharedWordsNeeded;
}

function getWords(text: string): string[] {
  segmenter ??= new Intl.Segmenter('zh', { granularity: 'word' });
  return [...segmenter.segment(text.slice(0, maxReadLength).toLowerCase())]
    .filter(({ isWordLike }) => isWordLike)
    .map(({ segment }) => segment);
}

function isTelling(word: string): boolean {
  return word.length >= (/\p{Script=Han}/u.test(word) ? 2 : 4) && !commonplace.has(word);
}

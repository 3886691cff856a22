import { defineTexts } from '../texts/define-texts.ts';

export const useTexts = defineTexts({
  en: {
    source: (number: number) => `Source ${number}`,
    verified: 'Verified against the data. Show where it comes from.',
    unverified: 'The data does not support this number.',
  },
  zh: {
    source: (number) => `来源 ${number}`,
    verified: '已与数据核对，点击查看出处。',
    unverified: '数据不支持这个数字。',
  },
});

import { defineTexts } from '../texts/define-texts.ts';

export const useAdminTexts = defineTexts({
  en: {
    back: 'Back to the apps',
    build: 'Build',
    data: 'Data',
    watch: 'Monitor',
    access: 'Access',
  },
  zh: { back: '返回应用', build: '构建', data: '数据', watch: '监控', access: '权限' },
});

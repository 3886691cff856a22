import { defineTexts } from '../texts/define-texts.ts';

export const useTexts = defineTexts({
  en: {
    title: 'Dashboard',
    description:
      'Each pinned query runs again under your current access, with no model. Its dates stay as written.',
    refresh: 'Refresh',
    none: 'Nothing is pinned yet',
    noneHint: 'Ask a question, then press the pin on any table or chart to keep it here.',
    ask: 'Ask a question',
    unpin: 'Unpin',
    unpinTitle: 'Unpin this?',
    unpinHint: (title: string) => `“${title}” will leave your dashboard.`,
    keepView: 'Keep this view',
    keptView: 'The pin now opens in this view',
  },
  zh: {
    title: '仪表盘',
    description: '每个固定的查询都按你当前的权限重新执行，不调用模型。查询中的日期保持不变。',
    refresh: '刷新',
    none: '还没有固定任何内容',
    noneHint: '提问后，点击表格或图表上的图钉，即可固定到这里。',
    ask: '去提问',
    unpin: '取消固定',
    unpinTitle: '取消固定？',
    unpinHint: (title) => `“${title}”将从仪表盘移除。`,
    keepView: '保存当前视图',
    keptView: '以后将以此视图显示',
  },
});

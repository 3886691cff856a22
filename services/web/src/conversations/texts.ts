import { defineTexts } from '../texts/define-texts.ts';

export const useTexts = defineTexts({
  en: {
    newChat: 'New conversation',
    market: 'App market',
    dashboard: 'Dashboard',
    administration: 'Administration',
    conversations: 'Conversations',
    search: 'Search conversations',
    none: 'Your conversations will appear here.',
    noMatch: 'No conversation has that in its title.',
    more: 'Show more',
    failed: 'Not loaded. Try again',
    untitled: 'Untitled',
    optionsOf: (title: string) => `Options for ${title}`,
    removeTitle: 'Delete this conversation?',
    removeHint: (title: string) =>
      `“${title}” will be deleted with its answers and results. Pins stay on your dashboard.`,
  },
  zh: {
    newChat: '新对话',
    market: '应用市场',
    dashboard: '仪表盘',
    administration: '管理后台',
    conversations: '对话记录',
    search: '搜索对话',
    none: '你的对话会显示在这里。',
    noMatch: '没有标题匹配的对话。',
    more: '显示更多',
    failed: '加载失败，点击重试',
    untitled: '未命名',
    optionsOf: (title) => `${title} 的选项`,
    removeTitle: '删除此对话？',
    removeHint: (title) => `“${title}”及其回答和结果将被删除。已固定到仪表盘的内容会保留。`,
  },
});

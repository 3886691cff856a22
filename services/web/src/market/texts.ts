import { defineTexts } from '../texts/define-texts.ts';

export const useTexts = defineTexts({
  en: {
    title: 'App market',
    description: 'Choose who to ask, or start from a suggested question.',
    search: 'Search apps',
    kinds: { agent: 'Agent', workflow: 'Workflow', model: 'Model' },
    plainChat: 'Plain chat',
    plainChatHint: 'Talk with a model of your choice. It has no access to your data.',
    noMatch: 'No app matches',
    none: 'There is nothing to ask yet',
    noneHint: 'An administrator needs to add an agent or a model, or to open one to your role.',
    setUpHint: 'Connect a model and a database, and ask your first question.',
    setUp: 'Set up Tallybus',
    ownData: 'Ask about your own data',
  },
  zh: {
    title: '应用市场',
    description: '选择一个应用提问，或从推荐的问题开始。',
    search: '搜索应用',
    kinds: { agent: '智能体', workflow: '工作流', model: '模型' },
    plainChat: '普通对话',
    plainChatHint: '与你选择的模型直接对话。它无法访问你的数据。',
    noMatch: '没有匹配的应用',
    none: '还没有可用的应用',
    noneHint: '需要管理员添加智能体或模型，或向你的角色开放。',
    setUpHint: '连接模型和数据库，然后提出第一个问题。',
    setUp: '开始设置',
    ownData: '接入你自己的数据',
  },
});

import { defineTexts } from '../../texts/define-texts.ts';

export const useExampleTexts = defineTexts({
  en: {
    title: 'Examples',
    description:
      'Questions with SQL that you have verified. The model is shown those nearest to what is asked.',
    add: 'New example',
    none: 'No examples yet. Save one from a good answer under Runs.',
    check: 'Result',
    checkHint: 'Check the numbers before you vouch for the query.',
    run: 'Run the query',
    fields: {
      dataSourceId: ['Data source'],
      question: ['Question', 'In the words that people would use.'],
      sql: ['SQL'],
    },
  },
  zh: {
    title: '示例',
    description: '经你核实的问题及其 SQL。与提问最接近的示例会提供给模型。',
    add: '新建示例',
    none: '还没有示例。可在“运行记录”中把好的回答存为示例。',
    check: '结果',
    checkHint: '保存前请先核对数字。',
    run: '运行查询',
    fields: { dataSourceId: ['数据源'], question: ['问题', '按用户的说法来写。'], sql: ['SQL'] },
  },
});

import { defineTexts } from '../../texts/define-texts.ts';

export const useReportTexts = defineTexts({
  en: {
    title: 'Reports',
    description:
      'Reviewed metrics and dimensions. They give the same number every time, with or without a model.',
    add: 'New report',
    none: 'No reports yet',
    table: 'Table',
    draft: 'Draft from this table',
    redraft: 'Replace with a new draft',
    tryHint: 'To offer it to people, add it to an agent.',
    metrics: 'Metrics',
    dimensions: 'Group by',
    period: 'Period',
    periodHint: '2026-08, Q3 2026, last month',
    run: 'Run',
    grains: { day: 'Day', week: 'Week', month: 'Month', quarter: 'Quarter', year: 'Year' },
    fields: {
      name: ['Name'],
      dataSourceId: ['Data source'],
      definition: [
        'Definition',
        'YAML. Check each metric’s filter and unit. A save checks it against the database.',
      ],
    },
  },
  zh: {
    title: '报表',
    description: '经过审核的指标和维度。无论是否有模型，每次得到的数字都一致。',
    add: '新建报表',
    none: '还没有报表',
    table: '表',
    draft: '根据该表起草',
    redraft: '重新起草并替换',
    tryHint: '把报表添加到智能体后，用户才能使用。',
    metrics: '指标',
    dimensions: '分组',
    period: '时间范围',
    periodHint: '2026-08、2026年第三季度、上个月',
    run: '运行',
    grains: { day: '日', week: '周', month: '月', quarter: '季度', year: '年' },
    fields: {
      name: ['名称'],
      dataSourceId: ['数据源'],
      definition: ['定义', 'YAML。请核对每个指标的过滤条件和单位。保存时会对照数据库检查。'],
    },
  },
});

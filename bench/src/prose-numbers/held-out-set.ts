import { createResult, type Sample } from './sample.ts';

/** Model-written and model-labelled. The verifier is not tuned to these. */
export const heldOutSet: Sample[] = [
  {
    question: 'How are our marketing channels performing?',
    results: [
      createResult('channel:text spend:sum leads:count conversion_rate:decimal', [
        ['Paid Search', '184250.00', 6120, '0.0734'],
        ['Social', '126900.00', 7845, '0.0312'],
        ['Email', '18430.00', 3377, '0.1186'],
        ['Events', '97615.00', 842, '0.1544'],
      ]),
    ],
    en: [
      'We spent $«427,195» to generate «18,184» leads.',
      'Paid Search takes the largest share of the budget, $«184,250» or «43.1»%.',
      'Social delivers the most leads («7,845»), yet only «3.1»% of them convert.',
      'Email is by far the cheapest, at $«5.46» per lead versus $«115.93» for Events.',
      'Events convert best («15.4»%), «3.6» points ahead of Email.',
      'Spending on Social was «31»% lower than on Paid Search.',
      'Together, Email and Events produced «4,219» leads for $«116,045».',
      '| Channel | Spend | Share |\n|---|---|---|\n| Social | $«126,900» | «29.7»% |\n| Events | $«97,615» | «22.9»% |',
    ],
    zh: [
      '总投放 «42.72» 万美元，获得线索 «18184» 条。',
      'Social 带来的线索最多（«7845» 条），但转化率只有 «3.12»%。',
      'Email 仅花费 «1.84» 万美元，转化率却达到 «11.86»%。',
      'Paid Search 的花费是 Email 的 «10» 倍。',
    ],
  },
  {
    question: '各仓库上月和本月的出库量',
    results: [
      createResult('仓库:text 上月:count 本月:count', [
        ['武汉仓', 58214, 64390],
        ['广州仓', 91736, 87105],
        ['天津仓', 43608, 52977],
        ['西安仓', 21459, 20813],
      ]),
    ],
    en: [
      '广州仓 shipped the most this month, «87,105» units, down from «91,736».',
      '天津仓 is up «21.5»%, a gain of «9,369» units.',
    ],
    zh: [
      '本月共出库 «225,285» 件，比上月的 «215,017» 件增长 «4.8»%。',
      '广州仓仍是出库量最大的仓库，本月 «87,105» 件，环比减少 «4,631» 件。',
      '天津仓增长最快，从 «43,608» 件增至 «52,977» 件，涨幅 «21.5»%。',
      '武汉仓本月出库 «6.44» 万件，占总量的 «28.6»%。',
      '西安仓基本持平（«20,813» 件，«-3.0»%）。',
      '武汉仓和天津仓本月合计出库 «117,367» 件。',
    ],
  },
  {
    question: 'Show weekly active users for the last 4 weeks',
    results: [
      createResult('week_start:date active_users:integer sessions:count', [
        ['2026-08-17', 41273, 188406],
        ['2026-08-24', 43918, 201553],
        ['2026-08-31', 39655, 172940],
        ['2026-09-07', 47102, 224817],
      ]),
    ],
    texts: [
      'Release 5.2 shipped on 2026-09-03. The outage of September 1 lasted 95 minutes and affected 12,400 users.',
    ],
    en: [
      'Active users reached «47,102» in the week of September 7, the highest of the last 4 weeks.',
      'That is «18.8»% more than the week before.',
      'The week of Aug 31 dipped to «39,655», probably because of the «95»-minute outage on Sep 1 that hit «12,400» users [1].',
      'Sessions totalled «787,716» over the period.',
      'On average, about «43,000» users were active each week.',
      'In the week of 2026-08-24 there were «201,553» sessions, or «4.6» per user.',
    ],
    zh: [
      '9 月 7 日当周活跃用户为 «47,102» 人，较前一周增加 «7,447» 人。',
      '8月31日当周最低，只有«3.97»万人，可能与9月1日持续«95»分钟的故障有关【1】。',
      '最近 4 周的会话总数为 «78.77» 万次。',
    ],
  },
  {
    question: 'Which customers owe us the most?',
    results: [
      createResult('customer:text open_invoices:count balance:sum oldest_days:integer', [
        ['Ernst Handel', 14, '48837.26', 126],
        ['Rattlesnake Canyon Grocery', 9, '31094.70', 73],
        ['Hungry Owl', 11, '27560.15', 208],
        ['Königlich Essen', 6, '12908.44', 37],
      ]),
    ],
    en: [
      'Ernst Handel owes the most: $«48,837.26» on «14» open invoices.',
      'Rattlesnake Canyon Grocery comes 2nd with $«31,094.70», followed by Hungry Owl at $«27,560.15».',
      "Hungry Owl's oldest invoice is «208» days old, so I would chase it first.",
      'In total, $«120,400.55» is outstanding across «40» invoices.',
      'The two largest balances make up «66»% of that.',
      'Königlich Essen owes just under $«13,000».',
    ],
    zh: [
      '欠款最多的是 Ernst Handel，共 «14» 张发票、«48,837.26» 美元。',
      'Hungry Owl 的账龄最长，已达 «208» 天，欠款 «2.76» 万美元。',
      '«4» 家客户合计欠款 «12.04» 万美元，Ernst Handel 一家就占 «40.6»%。',
    ],
  },
];

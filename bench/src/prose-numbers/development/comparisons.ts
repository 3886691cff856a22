import { createResult, type Sample } from '../sample.ts';

/** Model-written and model-labelled. The verifier is developed against these. */
export const comparisons: Sample[] = [
  {
    question: 'Who are our best sales reps this year?',
    results: [
      createResult('rep:text deals:count bookings:sum win_rate:decimal', [
        ['Margaret Peacock', 156, '232890.85', '0.3412'],
        ['Janet Leverling', 127, '202812.84', '0.2968'],
        ['Nancy Davolio', 123, '192107.60', '0.3105'],
        ['Andrew Fuller', 96, '166537.76', '0.4021'],
        ['Robert King', 72, '124568.24', '0.2250'],
        ['Steven Buchanan', 42, '68792.28', '0.1877'],
      ]),
    ],
    en: [
      'Margaret Peacock tops the list with $«232,891» in bookings across «156» deals.',
      'She is followed by Janet Leverling ($«202,813») and Nancy Davolio ($«192,108»).',
      'Andrew Fuller closes fewer deals («96») but has the best win rate, «40.2»%.',
      'Peacock booked $«30,078» more than Leverling.',
      'The team as a whole booked $«987,709.57» on «616» deals, an average of $«1,603» per deal.',
      'Steven Buchanan lags well behind: his $«68.8»K is only «7»% of the total.',
      'The top three generate «63.6»% of all bookings.',
      'Win rates vary from «18.8»% (Steven Buchanan) to «40.2»% (Andrew Fuller).',
      "Robert King's average deal is worth $«1,730», compared with $«1,493» for Margaret Peacock.",
      '### Ranking\n1. Margaret Peacock — $«232,890.85»\n2. Janet Leverling — $«202,812.84»\n3. Nancy Davolio — $«192,107.60»',
    ],
    zh: [
      '业绩最好的是 Margaret Peacock，成交 «156» 单，签约额 «23.29» 万美元。',
      'Andrew Fuller 的赢单率最高（«40.21»%），Steven Buchanan 最低（«18.77»%）。',
      '«6» 名销售共签约 «98.77» 万美元，人均 «16.46» 万美元。',
      '第一名与最后一名相差 «164,098.57» 美元。',
      'Janet Leverling 以 «202,812.84» 美元位居第 2，占团队的 «20.5»%。',
    ],
  },
  {
    question: '今年每个季度的新增用户和流失用户',
    results: [
      createResult('quarter:text new_users:count churned:count', [
        ['2026-Q1', 48210, 6932],
        ['2026-Q2', 53877, 8415],
        ['2026-Q3', 39104, 9268],
      ]),
    ],
    en: [
      'Sign-ups rose from «48,210» in Q1 to «53,877» in Q2, then dropped to «39,104» in Q3.',
      'That makes «141,191» new users so far in 2026, against «24,615» who churned.',
      'Churn has climbed every quarter, reaching «9,268» in 2026-Q3, «33.7»% higher than in 2026-Q1.',
      'Q3 sign-ups are down «27.4»% on Q2, though the quarter does not end until September 30.',
      'Net growth in 2026-Q2 was «45,462» users.',
    ],
    zh: [
      '第二季度新增用户最多，为 «53,877» 人，比第一季度增加 «5,667» 人。',
      '第三季度新增 «3.91» 万人，环比下降 «27.4»%，但该季度要到 9 月 30 日才结束。',
      '前三季度累计新增 «14.12» 万人，流失 «2.46» 万人。',
      '流失用户逐季上升：«6932» 人、«8415» 人、«9268» 人。',
      '2026-Q1 净增 «41,278» 人。',
    ],
  },
  {
    question: '哪些商品库存不足 50 件？',
    results: [
      createResult('sku:text 商品:text 库存:integer 单价:decimal 月销量:count', [
        ['A-1031', '无线鼠标', 12, '89.00', 342],
        ['A-2210', '机械键盘', 27, '459.00', 118],
        ['B-0417', '27寸显示器', 8, '1899.00', 64],
        ['C-5502', 'USB-C 扩展坞', 41, '239.50', 205],
      ]),
    ],
    en: [
      '«4» products have fewer than «50» units in stock.',
      'SKU B-0417 is the most urgent, with just «8» left and «64» sold a month.',
      'A-1031 sells «342» units a month at ¥«89» each, and only «12» remain.',
    ],
    zh: [
      '共有 «4» 种商品库存低于 «50» 件。',
      '27寸显示器（B-0417）库存最少，仅剩 «8» 件，单价 «1,899» 元。',
      '无线鼠标月销 «342» 件，而库存只有 «12» 件，建议优先补货。',
      '机械键盘还有 «27» 件，USB-C 扩展坞还有 «41» 件。',
      '这些商品的月销量合计 «729» 件，其中无线鼠标占 «46.9»%。',
      '| 商品 | 库存 | 单价 |\n|---|---|---|\n| 机械键盘 | «27» | «459.00» |\n| USB-C 扩展坞 | «41» | «239.50» |',
    ],
  },
  {
    question: 'Compare August with July by channel',
    results: [
      createResult('channel:text july:sum august:sum', [
        ['Web', '418230.55', '463912.10'],
        ['Mobile app', '287415.00', '351006.75'],
        ['Retail', '196880.40', '171254.90'],
      ]),
    ],
    texts: [
      'The back-to-school campaign ran from August 10 to 24 with a 15% discount and a budget of $42,000.',
    ],
    en: [
      'Overall sales increased «9.3»%, from $«902,525.95» in July to $«986,173.75» in August.',
      'Mobile app grew fastest, adding $«63,591.75» (+«22.1»%).',
      'Retail declined by «13»% to $«171,255».',
      'Web remains the largest channel at $«463.9»k, «47»% of August sales.',
      'The campaign of August 10–24 offered «15»% off and cost $«42»k [1].',
      'Web: $«418,231» → $«463,912» (up «10.9»%)',
    ],
    zh: [
      '8 月总销售额为 «98.62» 万美元，比 7 月增长 «9.27»%。',
      'Mobile app 由 «28.74» 万美元增至 «35.10» 万美元，增幅 «22.1»%。',
      'Retail 减少了 «25,625.5» 美元，降幅为 «13.0»%。',
      '8月10日至24日的促销活动折扣为«15»%，预算«4.2»万美元【1】。',
    ],
  },
];

import { createResult, type Sample } from '../sample.ts';

/** Model-written and model-labelled. The verifier is developed against these. */
export const summaries: Sample[] = [
  {
    question: 'What do we spend on salaries in each department?',
    results: [
      createResult('department:text headcount:count payroll:sum avg_salary:decimal', [
        ['Engineering', 214, '28462300.00', '133001.4019'],
        ['Sales', 167, '15297450.00', '91601.4970'],
        ['Customer Support', 93, '5031780.00', '54105.1613'],
        ['Finance', 31, '3148920.00', '101578.0645'],
        ['Legal', 12, '1893600.00', '157800.0000'],
      ]),
    ],
    en: [
      'Annual payroll comes to **$«53.8» million** for «517» employees.',
      'Engineering is the biggest cost at $«28.46»M, just over half («52.9»%) of the total.',
      'Legal is the smallest team, with «12» people, but pays the most: $«157,800» on average.',
      'Customer Support has «93» employees earning an average of $«54,105».',
      'An employee in Engineering earns $«41,400» more than one in Sales.',
      'Engineering and Sales together employ «381» people and take «81.3»% of payroll.',
      'Finance spends $«3,148,920» on its «31» staff.',
      'Average pay in Legal is almost «3»x that of Customer Support.',
      'Excluding Engineering, payroll is $«25.4» million.',
    ],
    zh: [
      '全公司 «517» 名员工的年薪总额为 «5383.4» 万美元。',
      'Engineering 人数最多（«214» 人），薪资支出 «2846.23» 万美元，占比 «52.87»%。',
      'Legal 平均薪资最高，为 «15.78» 万美元；Customer Support 最低，为 «5.41» 万美元。',
      'Sales 的薪资总额比 Engineering 少 «1316.5» 万美元。',
    ],
  },
  {
    question: '最近几年的营收和利润怎么样？',
    results: [
      createResult('year:integer revenue:sum profit:sum', [
        [2022, '318420000.00', '-12750000.00'],
        [2023, '402180000.00', '8930000.00'],
        [2024, '517660000.00', '46210000.00'],
        [2025, '589340000.00', '71580000.00'],
      ]),
    ],
    en: [
      'Revenue has grown every year, from ¥«318.4»M in 2022 to ¥«589.3»M in 2025, an increase of «85»%.',
      'Growth slowed to «13.8»% in 2025 after «28.7»% in 2024.',
      'The company lost ¥«12.75» million in 2022 and turned profitable in 2023 with ¥«8.93» million.',
      'The 2025 profit margin was «12.1»%.',
      'Cumulative profit for 2022–2025 is ¥«113.97»M.',
    ],
    zh: [
      '2025 年营收 «5.89» 亿元，同比增长 «13.85»%；利润 «7158» 万元，同比增长 «54.9»%。',
      '2022 年亏损 «1275» 万元，2023 年扭亏为盈，实现利润 «893» 万元。',
      '四年累计营收 «18.28» 亿元。',
      '2024年营收突破«5»亿元，比2023年增加«1.15»亿元。',
      '2025 年的营收是 2022 年的 «1.85» 倍。',
      '利润率从 2024 年的 «8.9»% 提升到 2025 年的 «12.1»%。',
    ],
  },
  {
    question: '各城市门店的订单和评分',
    results: [
      createResult('城市:text 门店数:count 订单数:count 平均评分:decimal', [
        ['上海市', 46, 128430, '4.7215'],
        ['北京市', 38, 109276, '4.6108'],
        ['深圳市', 29, 87652, '4.8034'],
        ['成都市', 17, 41988, '4.3579'],
      ]),
    ],
    en: [
      '上海市 has «46» stores and «128,430» orders.',
      'Ratings are highest in 深圳市 («4.80») and lowest in 成都市 («4.36»).',
    ],
    zh: [
      '上海订单最多，«46» 家门店共完成 «12.84» 万单，占全部订单的 «35»%。',
      '北京市以 «109,276» 单紧随其后。',
      '深圳市评分最高（«4.8» 分），单店平均订单 «3022» 单。',
      '成都市只有 «17» 家门店，评分 «4.36»，比深圳市低 «0.45» 分。',
      '«4» 个城市共 «130» 家门店，订单总量 «367,346» 单。',
      '1. 上海市：«128,430» 单\n2. 北京市：«109,276» 单\n3. 深圳市：«87,652» 单',
    ],
  },
  {
    question: 'How many orders are in each status, as of 2026-09-14?',
    results: [
      createResult('status:text orders:count value:sum', [
        ['shipped', 7421, '1093318.40'],
        ['pending', 863, '131207.15'],
        ['cancelled', 412, '58870.00'],
        ['returned', 195, '30442.85'],
      ]),
    ],
    texts: [
      'Policy 7.3 (rev. 2025-11): orders pending for more than 14 days are escalated. Returns are accepted for 30 days.',
    ],
    en: [
      'Of the «8,891» orders on record as of Sept 14, «7,421» («83.5»%) have shipped.',
      'Another «863» are pending, worth $«131,207.15».',
      'There are «412» cancelled orders and «195» returned orders.',
      'The cancelled orders represent «4.6»% of all orders and $«58,870» in lost value.',
      'Orders that stay pending for over «14» days are escalated [1].',
      '* Shipped: «7,421» orders, $«1.09»M\n* Pending: «863» orders, $«131»K',
      'Cancelled and returned orders add up to $«89,312.85».',
    ],
    zh: [
      '截至 2026-09-14，共 «8891» 笔订单，其中 shipped «7421» 笔，pending «863» 笔。',
      'returned 订单有 «195» 笔，金额 «30,442.85» 美元，退货期限为 «30» 天【1】。',
      'cancelled 订单占 «4.63»%。',
    ],
  },
];

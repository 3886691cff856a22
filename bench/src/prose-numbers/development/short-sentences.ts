import { createResult, type Sample } from '../sample.ts';

/** Model-written and model-labelled. The verifier is developed against these. */
export const shortSentences: Sample[] = [
  {
    question: 'Revenue by country in 2025',
    results: [
      createResult('country:text revenue:sum invoices:count', [
        ['USA', '52306.18', 913],
        ['Canada', '30396.42', 561],
        ['France', '19510.77', 354],
        ['Brazil', '19010.05', 349],
        ['Germany', '15648.90', 287],
      ]),
    ],
    en: [
      'The USA leads with $«52,306.18» from «913» invoices.',
      'Total revenue in 2025 was $«136,872.32» across «5» countries.',
      'Canada is 2nd at about $«30.4»k, or «22.2»% of the total.',
      'France and Brazil are close: $«19,510.77» and $«19,010.05» respectively, a gap of $«500.72».',
      'The top 2 countries account for «60.4»% of revenue.',
      'USA revenue is «3.3» times that of Germany.',
      'Canada earned «55.8»% more than France.',
      '1. **USA**: $«52,306.18» («38.2»%)\n2. **Canada**: $«30,396.42» («22.2»%)',
      'Revenue was $«15,648.90» in Germany and $«19,010.05» in Brazil.',
      'Germany averaged $«54.53» per invoice.',
      'Together, France and Germany brought in $«35,159.67».',
      'With «287» invoices, Germany has the fewest.',
      'The USA is first. It holds «38»% of revenue, and the others hold «62»%.',
      '| Country | Revenue |\n|---|---|\n| USA | «52,306.18» |\n| Brazil | «19,010.05» |',
    ],
    zh: [
      'USA 的收入最高，为 «52,306.18» 美元，占总额的 «38.2»%。',
      '2025 年总收入约 «13.69» 万美元，共 «2,464» 张发票。',
      'Canada 比 France 多 «10,885.65» 美元。',
      '前 3 名合计占 «74.7»%。',
    ],
  },
  {
    question: '各月销售额的趋势',
    results: [
      createResult('month:text sales:sum orders:count', [
        ['2026-03', '1284500.00', 3120],
        ['2026-04', '1392750.50', 3344],
        ['2026-05', '1175320.25', 2871],
        ['2026-06', '1630980.00', 3906],
      ]),
    ],
    en: [
      'Sales peaked in June 2026 at «1.63»M, up «38.8»% from May.',
      'Sales fell from «1,392,750.50» in April to «1,175,320.25» in May, a drop of «15.6»%.',
      'From March 1 to June 30, 2026 there were «13,241» orders.',
      'The monthly average is «1.37» million.',
      'April had «224» more orders than March.',
      'Over the period, sales grew by «27»%.',
    ],
    zh: [
      '6 月销售额最高，达 «163.1» 万元，环比增长 «38.8»%。',
      '5月销售额为«1,175,320.25»元，较4月下降«15.6»%。',
      '2026年3月至6月累计销售额«548.36»万元，订单«13241»笔。',
      '3 月和 4 月的订单数分别为 «3,120» 笔和 «3,344» 笔。',
      '6月的销售额是5月的«1.39»倍。',
      '月均销售额约为«137»万元。',
      '4月客单价为«416.49»元。',
    ],
  },
  {
    question: 'Which customers have the highest refund rate?',
    results: [
      createResult('customer_id:integer name:text refund_rate:decimal net:sum', [
        [1042, '7-Eleven', '0.1834', '-2310.40'],
        [2207, '北京华信', '0.0921', '88412.00'],
        [315, 'Dr. Oetker', '0.0477', '20155.35'],
      ]),
    ],
    texts: ['Refunds above 12.5% need review within 45 days. The limit per claim is $7,300.'],
    en: [
      'Customer 1042 (7-Eleven) has a refund rate of «18.3»% and a net loss of $«2,310.40».',
      '7-Eleven is above the «12.5»% threshold [1], so it needs review within «45» days [1, 2].',
      'Dr. Oetker ranks #3 with «4.77»%, as of 2026-08-14 09:30.',
      '7-Eleven is «13.6» percentage points above Dr. Oetker.',
      'The limit is $«7,300» per claim (see section 4.2.1, ticket SUP-2291, in Q3 2026).',
    ],
    zh: [
      '北京华信（客户编号 2207）排名第 2，退款率为 «9.21»%，净额 «8.84» 万元【1】。',
      '截至2026年8月14日，7-Eleven 净亏损 «2310.4» 元。',
      '7-Eleven 的退款率比北京华信高 «9.1» 个百分点。',
    ],
  },
];

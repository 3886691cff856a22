import { createResult, type Sample } from '../sample.ts';

/** Model-written and model-labelled. The verifier is developed against these. */
export const rates: Sample[] = [
  {
    question: 'Which carriers are late most often?',
    results: [
      createResult('carrier:text shipments:count late:count late_rate:decimal freight:sum', [
        ['United Package', 3261, 417, '0.127875', '282448.51'],
        ['Federal Shipping', 2554, 198, '0.077525', '205125.10'],
        ['Speedy Express', 2490, 121, '0.048594', '161853.33'],
      ]),
    ],
    en: [
      'United Package is late most often: «417» of its «3,261» shipments («12.8»%).',
      'Speedy Express is the most reliable, at «4.9»% late, and Federal Shipping sits in between at «7.8»%.',
      'Overall, «736» of «8,305» shipments arrived late, or «8.9»%.',
      'United Package is «2.6» times as likely to be late as Speedy Express.',
      'You paid United Package $«282,449» in freight, about $«86.61» per shipment.',
      'Total freight was roughly $«650,000».',
      'Federal Shipping handled «64» more shipments than Speedy Express but cost $«43,272» more.',
      '**Speedy Express**: «2,490» shipments, «121» late, $«161,853.33»',
    ],
    zh: [
      'United Package 延误最多，«3261» 票中有 «417» 票延误，延误率 «12.79»%。',
      'Speedy Express 的延误率只有 «4.86»%，比 United Package 低 «7.93» 个百分点。',
      '三家承运商的运费合计 «64.94» 万美元，Federal Shipping 占 «31.6»%。',
      '整体延误率为 «8.86»%。',
    ],
  },
  {
    question: '今年上半年每月的 GMV 和下单人数',
    results: [
      createResult('month:date gmv:sum buyers:integer', [
        ['2026-01-01', '8731240.60', 21408],
        ['2026-02-01', '6402118.00', 16735],
        ['2026-03-01', '9127654.30', 23190],
        ['2026-04-01', '9588301.75', 24066],
        ['2026-05-01', '10964870.20', 27512],
        ['2026-06-01', '15310442.90', 35847],
      ]),
    ],
    en: [
      'GMV for the first half of 2026 was ¥«60.1» million.',
      'February was the low point (¥«6.40»M), «26.7»% below January.',
      'June set a record of ¥«15,310,443» with «35,847» buyers, up «39.6»% month over month.',
      'GMV first passed ¥«10» million in May.',
      'Buyers increased from «21,408» in January to «35,847» in June.',
      'June alone contributed a quarter of the total («25.5»%).',
    ],
    zh: [
      '上半年 GMV 共计 «6012.46» 万元，月均 «1002.08» 万元。',
      '2 月受春节影响降至 «640.21» 万元，环比下降 «26.7»%。',
      '3 月回升到 «912.77» 万元，下单人数 «23,190» 人。',
      '6月达到峰值«1531.04»万元，较1月增长«75.4»%，下单人数也增至«3.58»万人。',
      '5 月比 4 月多 «137.66» 万元。',
      '4月至6月的 GMV 为 «3586.36» 万元。',
      '6 月人均消费约 «427» 元。',
    ],
  },
  {
    question: '各品类的销售额和毛利率，取前 5',
    results: [
      createResult('品类:text 销售额:sum 毛利率:decimal', [
        ['家用电器', '3482190.00', '18.42'],
        ['手机数码', '2917645.50', '9.75'],
        ['服饰鞋包', '1653320.80', '46.10'],
        ['食品饮料', '1208774.25', '27.38'],
        ['美妆个护', '894561.00', '52.93'],
      ]),
    ],
    en: [
      '家用电器 brings in the most, ¥«3.48»M, though its margin is only «18.4»%.',
      '美妆个护 has the highest margin («52.9»%) on sales of ¥«894,561».',
    ],
    zh: [
      '销售额最高的是家用电器（«348.2» 万元），其次是手机数码（«291.8» 万元）。',
      '手机数码的毛利率最低，仅为 «9.75»%；美妆个护最高，达 «52.93»%。',
      '家用电器和手机数码合计 «639.98» 万元，占这 «5» 个品类的 «63»%。',
      '服饰鞋包销售额 «1,653,320.80» 元，毛利率 «46.1»%，排名第 3。',
      '食品饮料比美妆个护高出 «31.4» 万元。',
      '家用电器的销售额接近美妆个护的 «4» 倍。',
    ],
  },
  {
    question: 'Tell me about invoice 404 and its customer',
    results: [
      createResult(
        'invoice_id:integer customer:text invoice_date:date total:decimal lines:integer',
        [[404, 'Helena Holý', '2025-11-13', '25.86', 14]],
      ),
      createResult('invoices:count lifetime_value:sum', [[7, '49.62']]),
    ],
    texts: [
      '{"ticket":"CS-8841","openedAt":"2025-11-20T08:15:00Z","refund":3.96,"satisfaction":4}',
    ],
    en: [
      'Invoice 404 was issued to Helena Holý on November 13, 2025 for $«25.86» and has «14» lines.',
      'She has «7» invoices in all, totalling $«49.62».',
      'This one invoice is «52»% of her lifetime value.',
      'Ticket CS-8841, opened on 20 Nov 2025 at 8:15 am, refunded $«3.96».',
    ],
    zh: [
      '404 号发票开具于 2025 年 11 月 13 日，金额 «25.86» 美元，共 «14» 行。',
      'Helena Holý 累计有 «7» 张发票，总消费 «49.62» 美元。',
      '工单 CS-8841 已退款 «3.96» 美元。',
    ],
  },
];

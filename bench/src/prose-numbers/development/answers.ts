import { createResult, type Sample } from '../sample.ts';

/** Model-written and model-labelled. The verifier is developed against these. */
export const answers: Sample[] = [
  {
    question: 'Which genres sell best?',
    results: [
      createResult('genre:text tracks_sold:count revenue:sum', [
        ['Rock', 835, '826.65'],
        ['Latin', 386, '382.14'],
        ['Metal', 264, '261.36'],
        ['Alternative & Punk', 244, '241.56'],
        ['TV Shows', 47, '93.53'],
        ['Jazz', 80, '79.20'],
        ['Blues', 61, '60.39'],
      ]),
    ],
    en: [
      'Rock is the clear winner, selling «835» tracks for $«826.65» — more than double Latin ($«382.14»).',
      'Metal ($«261.36») narrowly edges out Alternative & Punk ($«241.56»), by just $«19.80».',
      'Across all «7» genres, «1,917» tracks were sold, generating $«1,944.83».',
      'Rock alone makes up roughly «43»% of revenue; add Latin and the share climbs to «62»%.',
      'TV Shows stand out: only «47» sales, yet $«93.53» in revenue, because each costs $«1.99».',
      'At the bottom, Blues earned $«60.39» on «61» tracks.',
      '- **Rock** – «835» tracks («43.6»%)\n- **Latin** – «386» tracks («20.1»%)\n- **Metal** – «264» tracks («13.8»%)',
      'Rock outsells Jazz by a factor of «10.4».',
      'The three best sellers, Rock, Latin and Metal, contribute «75.6»% of revenue.',
      'Latin trails Rock by «449» tracks.',
    ],
    zh: [
      'Rock 是最畅销的流派，共售出 «835» 首，收入 «826.65» 美元，约占总收入的 «42.5»%。',
      '其次是 Latin（«382.14» 美元）和 Metal（«261.36» 美元）。',
      '«7» 个流派的总销量为 «1917» 首。',
      'Jazz 与 Blues 销量较低，分别只有 «80» 首和 «61» 首。',
      'Rock 的销量是 Latin 的 «2.16» 倍，领先 «449» 首。',
    ],
  },
  {
    question: '对比 2024 年和 2025 年各区域的销售额',
    results: [
      createResult('region:text year:integer amount:sum', [
        ['华东', 2024, '48213000.00'],
        ['华东', 2025, '55907400.00'],
        ['华南', 2024, '31662500.00'],
        ['华南', 2025, '29870100.00'],
        ['西南', 2024, '9140800.00'],
        ['西南', 2025, '13376200.00'],
      ]),
    ],
    en: [
      '华东 grew from ¥«48.2»M in 2024 to ¥«55.9»M in 2025 (+«16.0»%).',
      'Company-wide, 2025 sales reached ¥«99.15» million versus ¥«89.02» million in 2024.',
      '华南 was the only region to shrink, slipping «5.7»% year over year to ¥«29,870,100».',
      'The fastest growth came from 西南, at «46.3»%.',
    ],
    zh: [
      '华东 2025 年销售额为 «5590.74» 万元，同比增长 «15.96»%。',
      '华南是唯一下滑的区域，从 2024 年的 «3166.25» 万元降至 «2987.01» 万元，减少了 «179.24» 万元。',
      '西南增速最快，达到 «46.3»%，但 2025 年的规模仍只有 «1337.62» 万元。',
      '2025 年三个区域合计 «9915.37» 万元，较 2024 年的 «8901.63» 万元增长 «11.4»%。',
      '2025年华东占比«56.4»%，华南占比«30.1»%。',
      '两年累计销售额约 «1.88» 亿元，其中华东贡献了 «1.04» 亿元。',
      '- 华东：«4821.3»万 → «5590.7»万\n- 西南：«914.1»万 → «1337.6»万',
    ],
  },
  {
    question: 'How did support do last week? Our target is 24 hours.',
    results: [
      createResult('day:date tickets:count avg_hours:decimal solved_pct:decimal', [
        ['2026-09-07', 412, '19.4312', '91.26'],
        ['2026-09-08', 388, '17.0561', '93.81'],
        ['2026-09-09', 657, '31.8824', '78.54'],
        ['2026-09-10', 503, '26.2705', '84.69'],
        ['2026-09-11', 341, '15.7390', '95.31'],
      ]),
    ],
    en: [
      'The team handled «2,301» tickets between September 7 and September 11, about «460» a day.',
      'Wednesday, Sep 9 was the worst day: volume spiked to «657» and resolution took «31.9» hours on average, well past the «24»-hour target.',
      'The solve rate ranged from «78.5»% to «95.3»%.',
      'By September 11 things had recovered («341» tickets, «15.7» hours, «95»% solved).',
      'Tickets jumped «69»% on September 9 compared with the previous day.',
      'On the 10th, the backlog was still visible, with «503» tickets and an «84.7»% solve rate.',
      'September 9 missed the target by «7.9» hours.',
      '| Day | Tickets | Hours |\n|---|---|---|\n| Sep 7 | «412» | «19.4» |\n| Sep 8 | «388» | «17.1» |',
    ],
    zh: [
      '上周（9月7日至9月11日）共处理工单 «2301» 个，日均 «460» 个。',
      '9 月 9 日工单量最高（«657» 个），平均处理时长 «31.88» 小时，解决率仅 «78.54»%。',
      '9月11日表现最好，解决率达«95.3»%，比9月9日高出«16.8»个百分点。',
      '平均处理时长在 «15.7» 到 «31.9» 小时之间。',
    ],
  },
  {
    question: 'What is the average order, and what does the policy say about free shipping?',
    results: [
      createResult('orders:count revenue:sum avg_order:decimal', [
        [18342, '2764118.92', '150.698884'],
      ]),
      createResult('order_id:integer customer:text total:decimal', [
        [10865, 'QUICK-Stop', '16387.50'],
        [10981, 'Hanari Carnes', '15810.00'],
        [11030, 'Save-a-lot Markets', '12615.05'],
      ]),
    ],
    texts: [
      'Orders of $75 or more ship free. Express delivery costs $14.90 and takes 2 business days.',
      '{"base":"USD","rates":{"EUR":0.9132,"CNY":7.1268},"updated":"2026-09-14"}',
    ],
    en: [
      'There are «18,342» orders worth $«2.76» million in total, so the average order is $«150.70».',
      'Shipping is free from $«75» [1]; express delivery is $«14.90» and arrives in «2» business days [1].',
      'The largest single order was 10865, placed by QUICK-Stop for $«16,387.50».',
      "Hanari Carnes's order (#10981) came to $«15,810», which is $«577.50» less.",
      'As of 14 September 2026, the dollar buys «7.13» yuan or «0.91» euros.',
      'Revenue is nearly $«2.8»M from over «18,000» orders.',
    ],
    zh: [
      '共有 «18,342» 笔订单，总收入 «276.41» 万美元，平均每单 «150.7» 美元。',
      '根据政策【1】，满 «75» 美元免运费，加急配送费为 «14.9» 美元。',
      '金额最大的是 QUICK-Stop 的订单 10865，金额为 «16,387.5» 美元。',
      '当前汇率为 «7.1268»（更新于 2026/09/14）。',
    ],
  },
];

import type { Meaning, TermKind } from './term.ts';

type Entry = [Meaning, string];

function entry(kind: TermKind, phrases: string, name?: string, plural?: boolean): Entry {
  return [{ kind, name, plural }, phrases];
}

function chart(type: string, english: string[], chinese: string): Entry {
  const nouns = ['', 's', ' chart', ' charts', ' graph', ' plot'];
  const phrases = english.flatMap((word) => nouns.map((noun) => word + noun));
  return entry('chart', [...phrases, chinese].join('|'), type);
}

function grain(name: string, nouns: string, adjectives: string): Entry[] {
  return [
    entry('dimension', `${name}|${nouns}`, name),
    entry('dimension', `${name}s`, name, true),
    entry('trend', `${adjectives}|${name} by ${name}`, name),
  ];
}

const entries: Entry[] = [
  entry(
    'filler',
    `show|show us|give|give us|tell|tell us|tell me about|get|find|fetch|display|return the|see|view|check
    |pull|pull up|look at|look up|look like|calculate|compute|generate|create|produce|provide|query|run
    |report|summary|summarize|summarise|overview|figure|figures|numbers|data|results|result|stats
    |statistics|me|i|we|our|my|you|there|the|a|an|please|pls|kindly|thanks
    |thank you|hi|hello|hey|ok|okay|can|could|would|want|want to|need|need to|like to|i'd like|i'd like to
    |i would like|i would like to|let's|let me|know|what|how much|how|is|are|was|were|do|does|did|has
    |have|had|been|'s|we've|make|made|earn|earned|generated|bring in|brought in|placed|received|receive
    |only|just|so far|now|broken down|break down|breakdown|break|split|grouped|group
    |broken out|came|come|may i see|may i have|may i get|may i know|wise
    |inclusive|use|put|'|"|“|”|「|」|\`|(|)
    |请|请问|麻烦|帮我|帮忙|给我|给出|告诉我|我|我们|你|想|想要|要|需要|知道|看|看看|看下|查|查下|查询|查看|统计|显示
    |展示|呈现|生成|输出|返回|计算|算|分析|一下|一个|一张|一份|的|了|是|为|有|多少|是多少|什么|怎么样|如何|情况|数据
    |结果|报表|报告|吗|吧|啊|呀|谢谢|你好|您好|只|仅|只看|把|将|用|以|使用|并|进行|形式|方式|单位|金额单位|分组|拆分
    |划分|分布|期间|整月|来|来个|做个|能|可以|出来|做|钱`,
  ),
  entry('pointer', 'it|its|that|this|these|those|they|them|their|它|它们|其'),
  entry('preposition', 'in|for|of|from|during|on|at|within|as|into|using|across|在|于|对'),
  entry('pause', '.|?|!|:|;|。|—'),
  entry('comma', ',|、'),
  entry('and', 'and|&|then|and then|as well as|along with|together with|和|与|及|以及|跟|然后'),
  entry('or', 'or|或|或者'),
  entry('with', 'with|where|whose|having'),
  entry(
    'by',
    'by|per|each|every|across|down by|according to|based on|按|按照|根据|各|各个|每|每个|每一个|分|不同',
  ),
  entry('all', 'all|所有|全部'),
  entry('list', 'list|who|列出'),
  entry('period', 'all time|ever|all dates|全部时间|所有时间|有史以来'),
  ...grain('day', 'date|天|日|日期', 'daily|每天|每日|逐日'),
  ...grain('week', '周|星期', 'weekly|每周|逐周'),
  ...grain('month', '月|月份', 'monthly|月度|每月|逐月'),
  ...grain('quarter', '季度|季', 'quarterly|逐季'),
  ...grain('year', '年|年份', 'yearly|annual|annually|年度|每年|逐年|历年'),
  entry('trend', 'trend|trends|over time|趋势|走势|变化趋势'),
  entry('separately', 'separately|respectively|分别|各自'),
  entry(
    'aggregate',
    'total|totals|overall|altogether|combined|总|总共|一共|共|总计|合计|汇总',
    'total',
  ),
  entry('aggregate', 'sum|总和|总额', 'sum'),
  entry(
    'aggregate',
    'number|count|how many|数|数量|总数|个数|笔数|多少个|多少笔|多少单|几个|几笔',
    'count',
  ),
  entry('aggregate', 'distinct|unique|different|去重', 'countDistinct'),
  entry('aggregate', 'average|avg|mean|平均', 'average'),
  entry('aggregate', 'maximum|max', 'max'),
  entry('aggregate', 'minimum|min', 'min'),
  entry('which', 'which|哪|哪个|哪一|哪一个'),
  entry('which', '哪些|哪几个', undefined, true),
  entry('top', 'top|leading|前|排名前|排前', 'desc'),
  entry('top', 'bottom|后|排名后|倒数', 'asc'),
  entry('most', 'most|highest|largest|biggest|greatest|best|最高|最多|最大|最好', 'desc'),
  entry('most', 'least|lowest|smallest|fewest|worst|最低|最少|最小|最差', 'asc'),
  entry('classifier', '个|名|位'),
  entry('comparator', 'over|above|more than|greater than|exceeding|>|超过|大于|高于|多于', 'gt'),
  entry('comparator', 'at least|>=|≥|至少|不低于|不少于', 'gte'),
  entry('comparator', 'under|below|less than|fewer than|<|低于|小于|少于', 'lt'),
  entry('comparator', 'at most|<=|≤|不超过|不高于', 'lte'),
  entry('sort', 'sort|sorted|sorting|ordered|order|arranged|排序|排列|排'),
  entry('sort', 'rank|ranked|ranking|排名|排行|排行榜', 'size'),
  entry('direction', 'descending|desc|decreasing|descending order|降序|倒序', 'desc'),
  entry('direction', 'ascending|asc|increasing|ascending order|升序|正序', 'asc'),
  ...createSizeOrderEntries(),
  entry('name', 'name|names|名称|名字'),
  entry('name', 'alphabetically|alphabetical order|a to z', 'asc'),
  entry('chronologically', 'chronologically|chronological order|oldest first|按时间顺序', 'asc'),
  entry('chronologically', 'newest first|latest first|most recent first|按时间倒序', 'desc'),
  entry('versus', 'vs|vs.|versus|against|compared with|compared to|比'),
  entry('compare', 'compare|comparison|comparing|对比|比较|相比'),
  ...createComparisonEntries(),
  entry('growth', 'growth|growth rate|增长|增长率|增速'),
  entry(
    'chart',
    'chart|graph|plot|draw|visualize|visualise|图|图表|画|画个|画张|画出|画图|绘制|可视化',
  ),
  entry('chart', 'table|no chart|without a chart|without chart|表格|不要图表|不用画图', 'table'),
  chart('bar', ['bar', 'column'], '柱状图|柱形图|柱图|条形图'),
  chart('line', ['line'], '折线图|折线|曲线图|线图'),
  chart('pie', ['pie'], '饼图|饼状图'),
  chart('heatmap', ['heatmap', 'heat map'], '热力图'),
  entry('chart', 'area chart|area graph|面积图', 'area'),
  entry('chart', 'scatter chart|scatter plot|散点图', 'scatter'),
  entry('style', 'horizontal|横向|水平', 'horizontal'),
  entry('style', 'stacked|堆叠|堆积', 'stacked'),
  entry('share', 'share|shares|proportion|占比'),
  entry(
    'instead',
    `instead|what about|how about|same|same thing|same but|again|switch to|change to|change it to
    |change that to|switch it to|turn it into|改成|改为|改用|改|换成|换为|换|呢|那|那么`,
  ),
  entry('also', 'also|too|add|as well|加上|再加上|再|也|还有'),
  // Phrases that consist of filler words but change the meaning.
  entry(
    'unknown',
    `us|as of|a day|a week|a month|a year|per cent|all but|do not|how do you|how do i|how do we|how can
    |分之|有的|不同于|为什么|如何计算|如何统计|如何算`,
  ),
];

function createSizeOrderEntries(): Entry[] {
  const pairs = [
    'high low',
    'highest lowest',
    'largest smallest',
    'biggest smallest',
    'most least',
  ];
  const chinese = ['高 低', '大 小', '多 少'];
  return (['desc', 'asc'] as const).map((direction) => {
    const ends = (pair: string): string[] =>
      direction === 'desc' ? pair.split(' ') : pair.split(' ').reverse();
    const phrases = [
      ...pairs.map(ends).flatMap(([from, to]) => [`${from} to ${to}`, `${from} first`]),
      ...chinese.map(ends).flatMap(([from, to]) => [`从${from}到${to}`, `由${from}到${to}`]),
    ];
    return [{ kind: 'direction', name: direction, value: 'size' }, phrases.join('|')];
  });
}

/** `value` is the length that the compared period must have for the phrase to be true. */
function createComparisonEntries(): Entry[] {
  const earlier = (unit: string, more: string): Entry => [
    { kind: 'comparison', name: 'previous_period', value: unit },
    `${unit} over ${unit}|${unit} on ${unit}|the ${unit} before|${more}`,
  ];
  return [
    entry(
      'comparison',
      'previous period|prior period|period over period|环比|上期',
      'previous_period',
    ),
    entry(
      'comparison',
      `year over year|year on year|yoy|a year earlier|a year before|the year before|same period last year
      |same month last year|same quarter last year|same time last year|同比|去年同期|上年同期`,
      'previous_year',
    ),
    earlier('day', 'dod'),
    earlier('week', 'wow'),
    earlier('month', 'mom'),
    earlier('quarter', 'qoq'),
  ];
}

/** The words that every report understands, in English and Chinese. */
export const lexicon = entries.flatMap(([meaning, phrases]) =>
  phrases.split('|').map((phrase) => ({ phrase: phrase.trim(), meaning })),
);

/** Each list names one currency. The others' names are known so that they can be refused. */
export const currencies = [
  'CNY|RMB|yuan|renminbi|Chinese yuan|¥|元|人民币',
  'USD|dollar|dollars|US dollars|$|美元|美金',
  'EUR|euro|euros|€|欧元',
  'GBP|pounds sterling|sterling|£|英镑',
  'JPY|yen|日元',
  'HKD|港元|港币',
].map((names) => names.split('|'));

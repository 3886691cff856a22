export interface Range {
  start: number;
  end: number;
}

/** A number in prose that states an amount, unlike a date, an ordinal, an id or a citation. */
export interface Quantity extends Range {
  /** The digits with their sign, without group separators or the scale. */
  mantissa: string;
  value: number;
  /** The value of the last digit that is written. */
  step: number;
  kind: 'plain' | 'percent' | 'points' | 'multiple';
  /** A suffix such as `k` or `万`. */
  scaleSuffix?: string;
}

const month = String.raw`(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t(?:ember)?)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?`;
const year = String.raw`(?:19|20)\d\d`;
const day = String.raw`(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?`;
const rangeMark = ' ?(?:[-–~至到]|to|and|through) ?';
/** The digits end here, and no suffix makes them an amount. */
const integerEnd = String.raw`(?![\dA-Za-z]|[.,]\d| ?(?:[%万亿千元]|percent|thousand|million|billion))`;

export const citationPattern = /[[【]\^?\d{1,2}(?:[,，、–-] ?\d{1,2})*[\]】]/g;

const nonQuantity = new RegExp(
  [
    String.raw`https?://[^\s)），。]+|\]\([^\s)]*\)|&#\w+;|\x60[^\x60]*[A-Za-z_]{2}[^\x60]*\x60`,
    citationPattern.source,
    String.raw`^[\s>#*]*(?:\d{1,3}(?:[.)](?!\d)|、)|[(（]\d{1,2}[)）])|^\| *\d{1,2} *(?=\| *[*\p{L}])`,
    String.raw`${year}[-/](?:1[0-2]|0?[1-9])(?:[-/]\d\d?)?(?!\d)|\d\d?/\d\d?/\d{2,4}|\d+(?:\.\d+){2,}(?![\d,])`,
    String.raw`${year}(?:[-–/]|${rangeMark}(?=${year} ?年))(?:${year}|\d\d)${integerEnd}`,
    String.raw`(?:UTC|GMT) ?[+-]\d+(?::\d\d)?|T?\d\d?:\d\d(?::\d\d(?:\.\d+)?)?|\d\d? ?[ap]\.?m\b`,
    String.raw`\b${month} ${day}${integerEnd}(?:${rangeMark}${day}${integerEnd})?(?:,? ${year}${integerEnd})?`,
    `(?:${day}${rangeMark})?${day} (?:of )?${month}(?: ${year}${integerEnd})?`,
    String.raw`\b(?:${month}|[QH][1-4]),? (?:of )?${year}${integerEnd}`,
    String.raw`\b(?:[Ii]n|[Ss]ince|[Dd]uring|until|year|fiscal|early|late|mid|FY)[ -]${year}${integerEnd}`,
    String.raw`${year} ?(?:财?年|Q[1-4])|(?:\d\d?(?:${rangeMark}|、))?\d\d? ?(?:月|日(?!元)|季度)|\d+ ?号|\d\d? ?[点时](?![\d间])`,
    String.raw`\d+(?:st|nd|rd|th)\b|\d{2,4}'?s\b|第 ?\d+|(?:#|\bNo\. ?)\d+${integerEnd}`,
    String.raw`(?:\b(?:[Tt]op|[Bb]ottom|[Ff]irst|[Ll]ast|[Pp]ast|[Nn]ext|[Pp]revious|[Pp]rior|[Rr]ank(?:ed|s)?|TOP)[ -]|(?<![目当之此以])前 ?|排名 ?|最近 ?|过去 ?)\d{1,3}${integerEnd}`,
    String.raw`[近后] ?\d{1,3} ?(?=天|周|年|个月|名|位)`,
    String.raw`(?<!(?:per|each|average) )\b(?:[Ii][Dd]s?|[Cc]ode|[Oo]rder|[Ii]nvoice|[Cc]ustomer|[Uu]ser|[Ee]mployee|[Pp]roduct|[Ss]tore|[Tt]icket|[Ss]tatus|[Ww]eek|[Qq]uarter|[Pp]age|[Ss]ection|[Ss]tep|[Vv]ersion|SKU)(?: number)? \**\d+${integerEnd}`,
    String.raw`(?:ID|编号|单号|工号|代码|编码)[为是:： ]*\d+${integerEnd}|(?:订单|客户|用户|员工|门店) ?\d+(?= ?[的（(])`,
    String.raw`\b(?!(?:USD|RMB|CNY|EUR|GBP|JPY)\d)[A-Za-z_]+-?\d[\w-]*(?:\.\d+)*|0\d+(?![.,]?\d)|\d+(?:-\d+){2,}`,
    // Consumes any other number whole, so that no alternative starts within it.
    String.raw`(?<amount>\d+(?:[.,]\d+)*)`,
  ].join('|'),
  'gu',
);

const scales: Record<string, number> = {
  k: 1e3,
  thousand: 1e3,
  千: 1e3,
  万: 1e4,
  m: 1e6,
  mn: 1e6,
  million: 1e6,
  百万: 1e6,
  千万: 1e7,
  亿: 1e8,
  b: 1e9,
  bn: 1e9,
  billion: 1e9,
  trillion: 1e12,
  万亿: 1e12,
};

const quantityPattern = new RegExp(
  String.raw`(?<sign>(?<![\dA-Za-z%万亿]|[\d%] )[-−+][$¥￥€£]?)?` +
    String.raw`(?<digits>\d{1,3}(?:[\u00a0\u202f]\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\p{L}\d.)])\.\d+)` +
    String.raw`(?:(?<scale> ?[多余]?(?:万亿|[百千]万|[万亿]|千(?![克米瓦卡]))|(?:[kKMB]|m|mn|bn)\b| (?:thousand|[mb]illion|trillion)\b)(?:(?<=[万亿])(?<minor>\d{1,4})(?<minorScale>[万千])?)?` +
    String.raw`|(?<points> ?(?:个百分点|percentage points?|pp\b))|(?<percent> ?(?:%|per ?cent\b))|(?<multiple> ?(?:倍|×|x\b|times\b)|-fold))?`,
  'gu',
);

/** Replaces full-width digits and signs with ASCII, and keeps every offset. */
export function normalizeDigits(text: string): string {
  return text.replace(/[０-９％．＋－]/g, (character) => character.normalize('NFKC'));
}

/** The quantities of one sentence. `knownYears` decides whether a bare `2025` is a year. */
export function findQuantities(
  sentence: string,
  knownYears: ReadonlySet<number> = new Set(),
): Quantity[] {
  const masked = sentence.replace(nonQuantity, (match, amount?: string) =>
    amount ? match : '_'.repeat(match.length),
  );
  const quantities = [...masked.matchAll(quantityPattern)].flatMap((match) => {
    const isYear =
      /^\d{4}$/.test(match[0]) &&
      knownYears.has(Number(match[0])) &&
      !/[$¥￥€£]/.test(sentence[match.index - 1] ?? '') &&
      !/^ ?[元单笔个件人次]/.test(sentence.slice(match.index + 4, match.index + 6));
    return isYear ? [] : (parseQuantity(match) ?? []);
  });
  // In "10–20%" and "3–4k", the suffix applies to both ends.
  return quantities.map((quantity, index) => {
    const next = quantities[index + 1];
    const isRange = next && /^[-–~]$/.test(sentence.slice(quantity.end, next.start));
    if (sentence.endsWith('factor of ', quantity.start)) return { ...quantity, kind: 'multiple' };
    if (!isRange || quantity.kind !== 'plain' || quantity.scaleSuffix) return quantity;
    const scale = scales[next.scaleSuffix ?? ''] ?? 1;
    return {
      ...quantity,
      kind: next.kind,
      value: quantity.value * scale,
      step: quantity.step * scale,
    };
  });
}

function parseQuantity({
  0: text,
  index: start,
  groups = {},
}: RegExpExecArray): Quantity | undefined {
  const digits = parseDigits(groups.digits ?? '');
  if (digits === undefined) return undefined;
  const mantissa = (/[-−]/.test(groups.sign ?? '') ? '-' : '') + digits;
  const scaleSuffix = groups.scale?.replace(/[ 多余]/g, '').toLowerCase();
  const scale = scales[scaleSuffix ?? ''] ?? 1;
  let value = Number(mantissa) * scale;
  let step = scale / 10 ** (digits.split('.')[1]?.length ?? 0);
  if (groups.minor) {
    // 1亿2000万 names the lower scale; 3万5 means 3.5万.
    step = scales[groups.minorScale ?? ''] ?? (groups.minor.length === 1 ? scale / 10 : 1);
    value += Math.sign(value) * Number(groups.minor) * step;
  }
  const kind = (['percent', 'points', 'multiple'] as const).find((name) => groups[name]) ?? 'plain';
  return { start, end: start + text.length, mantissa, value, step, kind, scaleSuffix };
}

/** A comma is the decimal separator only where it cannot separate groups, as in `1.234,5`. */
function parseDigits(written: string): string | undefined {
  const digits = written.replace(/\s/g, '');
  if (/^(?:\d*|\d{1,3}(?:,\d{2,3})*,\d{3})(?:\.\d+)?$/.test(digits))
    return digits.replaceAll(',', '');
  if (/^\d+(?:\.\d{3})*,\d+$/.test(digits)) return digits.replaceAll('.', '').replace(',', '.');
  // Misplaced group separators still read as one amount.
  return /^[\d,]+(?:\.\d+)?$/.test(digits) ? digits.replaceAll(',', '') : undefined;
}

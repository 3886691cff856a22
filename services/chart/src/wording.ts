import type { ChartRestriction } from '@tallybus/answer/chart-rules';

/** The few words that a chart adds to its data. */
export interface Wording {
  other: string;
  missing: string;
  blank: string;
  supplied: string;
  approximate: string;
  skippedPeriods: string;
  nonFinite: string;
  restrictions: Record<ChartRestriction, string>;
  unit(name: string): string;
  top(kept: number, total: number, group: string): string;
  topOnly(kept: number, total: number): string;
}

const english: Wording = {
  other: 'Other',
  missing: '(NULL)',
  blank: '(blank)',
  supplied: 'Supplied data, not from a query',
  approximate: 'Very long numbers are drawn approximately; the table has their digits',
  skippedPeriods: 'Periods without data are left out',
  unit: (name) => `Unit: ${name}`,
  top: (kept, total, group) => `Top ${kept} of ${total}; “${group}” is the sum of the rest`,
  topOnly: (kept, total) => `Top ${kept} of ${total}; the rest are not shown`,
  nonFinite: 'NaN and infinite values are not drawn',
  restrictions: {
    nonadditive: 'No shares or stacks: these values may not add up to a total',
    partial: 'No shares: these rows may be only part of the total',
  },
};

const chinese: Wording = {
  other: '其他',
  missing: '（空值）',
  blank: '（空白）',
  supplied: '外部提供的数据，非查询结果',
  approximate: '超长数值为近似绘制，精确值见表格',
  skippedPeriods: '未显示无数据的时段',
  unit: (name) => `单位：${name}`,
  top: (kept, total, group) => `共 ${total} 项，显示前 ${kept} 项；“${group}”为其余各项之和`,
  topOnly: (kept, total) => `共 ${total} 项，仅显示前 ${kept} 项`,
  nonFinite: '未绘制 NaN 和无穷大',
  restrictions: {
    nonadditive: '这些数值未必可以相加，故不显示占比或堆叠',
    partial: '这些行可能只是总体的一部分，故不显示占比',
  },
};

const japanese: Wording = {
  other: 'その他',
  missing: '（NULL）',
  blank: '（空白）',
  supplied: '提供されたデータ（クエリ結果ではありません）',
  approximate: '桁数の多い値は近似表示です。正確な値は表にあります',
  skippedPeriods: 'データのない期間は省略しています',
  unit: (name) => `単位：${name}`,
  top: (kept, total, group) => `${total} 件中の上位 ${kept} 件。「${group}」は残りの合計`,
  topOnly: (kept, total) => `${total} 件中の上位 ${kept} 件のみ表示`,
  nonFinite: 'NaN と無限大は描画していません',
  restrictions: {
    nonadditive: '合計できない可能性がある値のため、構成比や積み上げは表示しません',
    partial: '全体の一部の行である可能性があるため、構成比は表示しません',
  },
};

export function wordingFor(sample: string): Wording {
  if (/[\p{Script=Hiragana}\p{Script=Katakana}]/u.test(sample)) return japanese;
  return /\p{Script=Han}/u.test(sample) ? chinese : english;
}

/** A label of ours must never pass for a value in the data. */
export function unusedLabel(label: string, taken: readonly (string | null)[]): string {
  const initials = [label.charAt(0).toLowerCase(), label.charAt(0).toUpperCase(), ' '];
  const rivals = taken.filter((text) => initials.includes(text?.charAt(0) ?? ''));
  const lowered = new Set(rivals.map((text) => text?.trim().toLowerCase()));
  let candidate = label;
  while (lowered.has(candidate.toLowerCase())) candidate += '*';
  return candidate;
}

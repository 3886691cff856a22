import { type ChartInput, sharedUnit } from './chart-input.ts';
import type { Field } from './fields.ts';
import { getPercent, type Plotted, plot } from './numbers.ts';
import { checkSeriesCount } from './palette.ts';
import type { Series } from './pivot.ts';
import { quote, refuse } from './refuse.ts';
import type { Table } from './table.ts';
import { withUnit } from './text.ts';

export interface AxisSeries extends Plotted {
  name: string;
  type: 'bar' | 'line';
  onSecondAxis: boolean;
  stack: string | undefined;
  isRest: boolean;
}

/** The bars and lines of a table, named, stacked and in the numbers that are drawn. */
export function readAxisSeries(source: ChartInput, table: Table): AxisSeries[] {
  const { spec } = source;
  checkSeriesCount(source, table.strands.length);
  if (spec.stacked && !source.series) checkStackable(source.y);
  const series = table.strands.map((strand): AxisSeries => {
    const onSecondAxis = source.y2.includes(strand.measure);
    const firstType = spec.type === 'bar' ? 'bar' : 'line';
    const stack = source.series ? `y${strand.measure.index}` : 'y';
    return {
      ...plot(strand.amounts),
      name: getName(source, table, strand),
      type: onSecondAxis ? (spec.y2?.type ?? 'line') : firstType,
      onSecondAxis,
      stack: spec.stacked && !onSecondAxis ? stack : undefined,
      isRest: strand.group === table.by.restPlace,
    };
  });
  if (spec.stacked !== 'percent') return series;
  // Each line is drawn at its own share. Stacked, the last would always lie at 100%.
  return asShares(series).map((one) => (spec.type === 'line' ? { ...one, stack: undefined } : one));
}

function getName(source: ChartInput, { by }: Table, { group, measure }: Series): string {
  const axis = source.y2.includes(measure) ? source.y2 : source.y;
  const name = sharedUnit(axis) ? measure.name : withUnit(measure.name, measure.unit);
  if (!source.series) return name;
  const label = by.labels[group] ?? '';
  return source.y.length + source.y2.length > 1 ? `${label} · ${name}` : label;
}

function checkStackable(measures: Field[]): void {
  const units = new Set(measures.flatMap(({ unit }) => unit ?? []));
  if (units.size < 2) return;
  refuse(
    `Columns in different units (${[...units].map(quote).join(', ')}) cannot be stacked. ` +
      'Remove stacked, or move one of them to y2.',
  );
}

function asShares(series: AxisSeries[]): AxisSeries[] {
  const totals = new Map<string, number[]>();
  for (const { stack, name, values } of series) {
    if (!stack) continue;
    if (values.some((value) => value !== null && value < 0)) {
      refuse(`${quote(name)} has a negative value, which has no share. Use stacked: true.`);
    }
    const before = totals.get(stack);
    totals.set(
      stack,
      values.map((value, place) => (value ?? 0) + (before?.[place] ?? 0)),
    );
  }
  if (series.filter(({ stack }) => stack).length === totals.size) {
    refuse(
      'stacked: "percent" needs several y columns or a series column; alone, every bar is 100%. ' +
        'For shares of one total, use a pie.',
    );
  }
  return series.map((one) => {
    const wholes = one.stack && totals.get(one.stack);
    if (!wholes) return one;
    const values = one.values.map((value, place) => {
      const whole = wholes[place];
      return value === null || !whole ? null : getPercent(value, whole);
    });
    return { ...one, values, approximate: false };
  });
}

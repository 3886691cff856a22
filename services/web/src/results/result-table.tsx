import type { CellReference } from '@tallybus/contracts/prose-numbers';
import type { Cell, Column, ReportData } from '@tallybus/contracts/report-data';
import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown, ArrowUp } from 'lucide-react';
import { createElement, memo, type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { isNumber } from './chart-choices.ts';
import { columnWidths, getHeading } from './column-widths.ts';
import classes from './result.module.css';
import { sortRows } from './sort-rows.ts';
import { useTexts } from './texts.ts';

const rowHeight = 34;

export function tableHeight(rowCount: number): number {
  return Math.min(Math.max(rowCount, 2) + 1, 11.5) * rowHeight;
}

interface ResultTableProps {
  result: ReportData;
  /** The first is scrolled into view. */
  highlighted?: CellReference[];
}

/** Shows each value as the database wrote it. Only the rows in view are in the page. */
export function ResultTable({ result, highlighted }: ResultTableProps): ReactNode {
  const t = useTexts();
  const { columns } = result;
  const scroller = useRef<HTMLElement>(null);
  const [order, setOrder] = useState<{ column: number; descending: boolean }>();
  const widths = useMemo(() => columnWidths(result), [result]);
  const rows = useMemo(() => {
    const column = order && result.columns[order.column];
    return column
      ? sortRows(result.rows, order.column, isNumber(column), order.descending)
      : result.rows;
  }, [result, order]);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    initialRect: { width: 0, height: tableHeight(rows.length) },
    overscan: 10,
    useFlushSync: false,
  });
  useEffect(() => {
    const [first] = highlighted ?? [];
    if (!first) return;
    const left = widths.slice(0, first.column).reduce((sum, width) => sum + width, 0);
    const hiddenWidth = left + (widths[first.column] ?? 0) - (scroller.current?.clientWidth ?? 0);
    scroller.current?.scrollTo(hiddenWidth, ((first.row ?? 0) - 4) * rowHeight);
  }, [highlighted, widths]);
  // By the row itself, since sorting changes its index.
  const getHighlightedColumns = (cells: Cell[] | undefined): number[] | undefined =>
    highlighted
      ?.filter(({ row }) => row === undefined || result.rows[row] === cells)
      .map(({ column }) => column);
  const items = virtualizer.getVirtualItems();
  const below = virtualizer.getTotalSize() - (items.at(-1)?.end ?? 0);

  const headings = columns.map((column, index) => {
    const own = order?.column === index ? order : undefined;
    const next = own?.descending ? undefined : { column: index, descending: own !== undefined };
    return (
      <th
        key={index}
        scope="col"
        style={{ width: widths[index] }}
        data-number={isNumber(column) || undefined}
        aria-sort={own && (own.descending ? 'descending' : 'ascending')}
      >
        <button type="button" onClick={() => setOrder(next)}>
          {getHeading(column)}
          {own && (own.descending ? <ArrowDown /> : <ArrowUp />)}
        </button>
      </th>
    );
  });

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section ref={scroller} className={classes.table} tabIndex={0} aria-label={t.table}>
      <table
        aria-rowcount={rows.length + 1}
        style={{ minWidth: widths.reduce((a, b) => a + b, 0) }}
      >
        <thead>
          <tr>{headings}</tr>
        </thead>
        <tbody>
          <Gap height={items[0]?.start ?? 0} />
          {items.map(({ index }) => (
            <Row
              key={index}
              index={index}
              cells={rows[index] ?? []}
              columns={columns}
              highlightedColumns={getHighlightedColumns(rows[index])}
            />
          ))}
          <Gap height={below} />
        </tbody>
      </table>
      {rows.length === 0 && <p className={classes.noRows}>{t.noRows}</p>}
    </section>
  );
}

function Gap({ height }: { height: number }): ReactNode {
  return height > 0 && createElement('tr', { 'aria-hidden': true, style: { height } });
}

const Row = memo(function Row(props: {
  index: number;
  cells: Cell[];
  columns: Column[];
  highlightedColumns?: number[];
}): ReactNode {
  const cells = props.columns.map((column, at) => {
    const cell = props.cells[at] ?? null;
    const text = String(cell ?? 'NULL');
    const marks = {
      'data-number': isNumber(column) || undefined,
      'data-highlighted': props.highlightedColumns?.includes(at) || undefined,
      'data-null': cell === null || undefined,
    };
    return createElement('td', { ...marks, title: text.length > 12 ? text : undefined }, text);
  });
  return createElement('tr', { 'aria-rowindex': props.index + 2 }, ...cells);
});

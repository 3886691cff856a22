import {
  Group,
  Pagination,
  Paper,
  Skeleton,
  Stack,
  Table,
  Text,
  UnstyledButton,
  VisuallyHidden,
} from '@mantine/core';
import { ArrowDown, ArrowUp, Search } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { Empty, Failed, Loaded } from '../../shell/states.tsx';
import classes from '../layout/layout.module.css';
import { type Filter, FilterInput } from './filters.tsx';
import { useRecordTexts } from './texts.ts';
import { type Listing, pageSize } from './use-listing.ts';

export interface Column<Row> {
  heading: string | undefined;
  cell(row: Row): ReactNode;
  /** The API's name for the order that a click on the heading asks for. */
  sortBy?: string;
  /** A phone leaves it out. */
  isDetail?: boolean;
  isNumber?: boolean;
}

interface PagedTableProps<Row> {
  listing: Listing<Row>;
  columns: Column<Row>[];
  filters: Filter[];
  /** Shown when there are no rows, and no filter is to blame. */
  empty: ReactNode;
  /** The buttons at the end of a row. */
  actions?(row: Row): ReactNode;
}

export function PagedTable<Row extends { id: string }>(props: PagedTableProps<Row>): ReactNode {
  const t = useRecordTexts();
  const { listing, filters, empty } = props;
  const { query, asked, ask, isFiltered } = listing;
  const page = Number(asked.pageNum) || 1;
  const total = query.data?.total ?? 0;
  const pages = Math.max(1, Math.ceil(total / pageSize));
  const isBare = query.data?.total === 0 && !isFiltered && !query.isPlaceholderData;
  const isPastEnd = query.isSuccess && !query.isFetching && page > pages;
  useEffect(() => {
    if (isPastEnd) ask({ pageNum: String(pages) });
  });

  return (
    <Stack gap="sm">
      {!isBare && (
        <Group gap="xs" className={classes.filters}>
          {filters.map((filter) => (
            <FilterInput key={filter.name} filter={filter} listing={listing} />
          ))}
        </Group>
      )}
      {query.data && query.error && <Failed error={query.error} retry={query.refetch} />}
      <Loaded query={query} placeholder={<Skeleton h={220} radius="lg" />}>
        {({ rows }) => (
          <Paper withBorder radius="lg" className={classes.table}>
            {rows.length > 0 && <Rows {...props} rows={rows} />}
            {total === 0 && (isFiltered ? <Empty icon={<Search />} title={t.noMatch} /> : empty)}
          </Paper>
        )}
      </Loaded>
      {total > 0 && (
        <Group justify="space-between">
          <Text size="xs" c="dimmed" role="status">
            {t.total(total)}
          </Text>
          <Pagination
            size="sm"
            hideWithOnePage
            total={pages}
            value={page}
            onChange={(next) => ask({ pageNum: String(next) })}
            getControlProps={(control) => ({ 'aria-label': t.turn[control] })}
          />
        </Group>
      )}
    </Stack>
  );
}

function Rows<Row extends { id: string }>({
  listing: { asked, ask },
  columns,
  actions,
  rows,
}: PagedTableProps<Row> & { rows: Row[] }): ReactNode {
  const t = useRecordTexts();
  const look = ({ isDetail, isNumber }: Column<Row>) =>
    ({ visibleFrom: isDetail ? 'md' : undefined, ta: isNumber ? 'right' : undefined }) as const;
  const order = asked.isAsc === 'desc' ? 'descending' : 'ascending';

  function heading(column: Column<Row>): ReactNode {
    const { heading: text, sortBy } = column;
    const isSorted = sortBy !== undefined && sortBy === asked.orderByColumn;
    const isAsc = isSorted && order === 'ascending' ? 'desc' : 'asc';
    return (
      <Table.Th key={text} {...look(column)} aria-sort={isSorted ? order : undefined}>
        {sortBy ? (
          <UnstyledButton
            className={classes.sort}
            onClick={() => ask({ orderByColumn: sortBy, isAsc })}
          >
            {text} {isSorted && (order === 'ascending' ? <ArrowUp /> : <ArrowDown />)}
          </UnstyledButton>
        ) : (
          text
        )}
      </Table.Th>
    );
  }

  return (
    <Table highlightOnHover verticalSpacing="sm" horizontalSpacing="md" tabularNums>
      <Table.Thead>
        <Table.Tr>
          {columns.map(heading)}
          {actions && (
            <Table.Th w={1}>
              <VisuallyHidden>{t.actions}</VisuallyHidden>
            </Table.Th>
          )}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {rows.map((row) => (
          <Table.Tr key={row.id}>
            {columns.map((column) => (
              <Table.Td key={column.heading} {...look(column)}>
                {column.cell(row)}
              </Table.Td>
            ))}
            {actions && (
              <Table.Td pl={0}>
                <Group gap={2} wrap="nowrap" justify="flex-end">
                  {actions(row)}
                </Group>
              </Table.Td>
            )}
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}

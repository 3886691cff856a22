import type { Page } from '@tallybus/client/client';
import { keepPreviousData, type UseQueryResult } from '@tanstack/react-query';
import { useSearchParams } from 'react-router';
import { useGet } from '../../api/requests.ts';

export const pageSize = 20;

export interface Listing<Row> {
  query: UseQueryResult<Page<Row>>;
  /** The filters, order and page, as the API names them. */
  asked: Record<string, string>;
  isFiltered: boolean;
  /** Any change but that of the page returns to the first page. */
  ask(changes: Record<string, string>): void;
}

export interface ListingOptions<Row> {
  /** Conditions that the user cannot change. */
  within?: Record<string, string>;
  /** The list reloads itself for as long as it has such a row. */
  isBusy?(row: Row): boolean;
}

/** A page of a list. What was asked for is in the address, so Back and a reload keep it. */
export function useListing<Row>(
  path: string,
  { within, isBusy }: ListingOptions<Row> = {},
): Listing<Row> {
  const [search, setSearch] = useSearchParams();
  const { tab: _tab, ...asked } = Object.fromEntries(search);
  const { pageNum: _page, orderByColumn: _column, isAsc: _direction, ...filters } = asked;
  const query = useGet<Page<Row>>(
    `${path}/list`,
    { ...asked, ...within, pageSize },
    {
      placeholderData: keepPreviousData,
      staleTime: 0,
      refetchInterval: ({ state }) => (isBusy && state.data?.rows.some(isBusy) ? 1000 : false),
    },
  );
  return {
    query,
    asked,
    isFiltered: Object.keys(filters).length > 0,
    ask(changes) {
      const now = Object.fromEntries(new URLSearchParams(location.search));
      const next = Object.entries({ ...now, pageNum: '', ...changes });
      setSearch(
        next.filter(([, value]) => value),
        { replace: true },
      );
    },
  };
}

import type { ChartSpec } from '@tallybus/contracts/chart';
import type { RunEvent } from '@tallybus/contracts/events';
import type { ReportData } from '@tallybus/contracts/report-data';
import type { ChartResponse } from '@tallybus/gateway/api-types';
import { queryOptions } from '@tanstack/react-query';
import { client } from '../api/client.ts';
import { queryClient } from '../api/query-client.ts';

/** A stored result never changes. */
const staleTime = Number.POSITIVE_INFINITY;

export function resultQuery(resultId: string) {
  const path = `/agent/result/${resultId}`;
  return queryOptions({
    queryKey: [path],
    queryFn: () => client.call<ReportData>('GET', path),
    staleTime,
  });
}

export function chartQuery(resultId: string, spec: ChartSpec | undefined) {
  const path = `/agent/result/${resultId}/chart`;
  return queryOptions({
    queryKey: [path, spec],
    queryFn: async () =>
      (await client.call<Required<Pick<ChartResponse, 'option'>>>('POST', path, spec)).option,
    staleTime,
  });
}

/** What an event has brought need not be fetched. */
export function keepResultOf(event: RunEvent): void {
  if (event.type === 'table' && event.result.rows.length === event.result.rowCount) {
    queryClient.setQueryData(resultQuery(event.result.id).queryKey, event.result);
  } else if (event.type === 'chart') {
    queryClient.setQueryData(chartQuery(event.resultId, event.spec).queryKey, event.option);
  }
}

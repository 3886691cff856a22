import type { PolicyPreview, PolicyPreviewRequest } from '@tallybus/contracts/policy-preview';
import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import { client } from '../../api/client.ts';
import type { RecordForm } from '../records/use-record-form.ts';
import { type Source, sources } from './source.ts';

/** The route requires the edit permission, so the query is disabled for a read-only form. */
export function usePolicyPreview(
  form: RecordForm<Source>,
  request: PolicyPreviewRequest,
  { enabled = true, keepsPreviousData = false } = {},
): UseQueryResult<PolicyPreview> {
  const path = `${sources.path}/${form.stored?.id}/policy-preview`;
  return useQuery({
    queryKey: [path, request],
    queryFn: ({ signal }) => client.call<PolicyPreview>('POST', path, request, { signal }),
    enabled: enabled && form.maySave,
    placeholderData: keepsPreviousData ? keepPreviousData : undefined,
    // A preview with a user counts the rows of every table.
    refetchOnWindowFocus: false,
  });
}

export function formatRelationship({ from, to }: { from: string; to: string }): string {
  return `${from} → ${to}`;
}

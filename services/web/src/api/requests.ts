import { notifications } from '@mantine/notifications';
import type { RequestOptions } from '@tallybus/client/client';
import {
  type UseMutationResult,
  type UseQueryOptions,
  type UseQueryResult,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { describeError } from '../texts/describe-error.ts';
import { client } from './client.ts';
import { refresh } from './query-client.ts';

type GetOptions<Data> = Omit<UseQueryOptions<Data>, 'queryKey' | 'queryFn'>;

/** A GET, cached under its path. A list gives `Page<Row>`. */
export function useGet<Data>(
  path: string,
  query?: RequestOptions['query'],
  options?: GetOptions<Data>,
): UseQueryResult<Data> {
  return useQuery({
    queryKey: [path, query],
    queryFn: ({ signal }) => client.call<Data>('GET', path, undefined, { query, signal }),
    ...options,
  });
}

interface ActionOptions<Input, Output> {
  /** The starts of the paths whose data this outdates. */
  outdates?: string[];
  /** Shown as a notification when it has worked. */
  done?: string;
  /** The caller shows `error` in place, so no notification does. */
  showsError?: boolean;
  onSuccess?(output: Output, input: Input): void;
}

/** Something that the user sets off. A failure is always shown. */
export function useAction<Input = void, Output = unknown>(
  act: (input: Input) => Promise<Output>,
  { outdates = [], done, showsError, onSuccess }: ActionOptions<Input, Output> = {},
): UseMutationResult<Output, Error, Input> {
  return useMutation({
    mutationFn: act,
    async onSuccess(output, input) {
      onSuccess?.(output, input);
      if (done) notifications.show({ message: done, color: 'teal' });
      await refresh(...outdates);
    },
    onError(error) {
      if (showsError) return;
      notifications.show({ message: describeError(error), color: 'red', autoClose: 10_000 });
    },
  });
}

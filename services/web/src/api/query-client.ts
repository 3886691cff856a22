import { MutationCache, QueryCache, QueryClient, type QueryFilters } from '@tanstack/react-query';
import { isError, noticeEndedLogin, token } from './client.ts';

export const queryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeEndedLogin }),
  mutationCache: new MutationCache({ onError: noticeEndedLogin }),
  defaultOptions: {
    // The browser's idea of being offline says nothing about a gateway on this machine.
    queries: {
      networkMode: 'always',
      refetchOnReconnect: true,
      staleTime: 5000,
      retry: (failures, error) => failures < 1 && isError(error, 'service_unavailable'),
    },
    mutations: { networkMode: 'always' },
  },
});

// Nothing of one user's may be shown to the next.
token.subscribe(() => queryClient.clear());

/** Reloads whatever was fetched from these paths, or from paths that start with them. */
export async function refresh(...paths: string[]): Promise<void> {
  const filter: QueryFilters = {
    predicate: ({ queryKey: [path] }) => paths.some((start) => String(path).startsWith(start)),
  };
  // A first fetch that is under way would be waited for, though it began before the change.
  await queryClient.cancelQueries(filter);
  await queryClient.invalidateQueries(filter);
}

import type { sourceCatalog } from '@tallybus/contracts/sql-admin';
import type { DataSourceRecord, DataSourceRequest } from '@tallybus/gateway/api-types';
import type { UseQueryResult } from '@tanstack/react-query';
import { Database } from 'lucide-react';
import { useGet } from '../../api/requests.ts';
import type { Filter } from '../records/filters.tsx';
import { getLabel, type Kind, type Option, useOptions } from '../records/kind.ts';
import type { Column } from '../records/paged-table.tsx';
import { useSourceTexts } from './texts.ts';

export type Source = DataSourceRecord & {
  /** Write-only. `null` clears the stored password. */
  password?: DataSourceRequest['password'] | null;
};

export const sources: Kind<Source> = {
  path: '/agent/datasource',
  permission: 'agent:datasource',
  page: '/admin/sources',
  icon: Database,
  label: 'name',
  blank: {
    maxRows: 1000,
    exportMaxRows: 1_000_000,
    timeoutSeconds: 30,
    sampleValues: true,
  },
  useTexts: useSourceTexts,
};

export type Catalogue = ReturnType<typeof sourceCatalog.reply.parse>;
export type CatalogueTable = Catalogue['tables'][number];

export function useCatalogue(id: string | undefined): UseQueryResult<Catalogue> {
  return useGet<Catalogue>(`${sources.path}/${id}/catalogue`, undefined, {
    enabled: id !== undefined,
    staleTime: 60_000,
  });
}

export function useSourceOptions(): Option[] {
  return useOptions(sources);
}

/** For a list of records that each name a source. */
export function useSourceColumn(): {
  column: Column<{ dataSourceId: string | null }>;
  filter: Filter;
} {
  const [{ one }, options] = [useSourceTexts(), useSourceOptions()];
  return {
    column: {
      heading: one,
      isDetail: true,
      cell: (row) => getLabel(options, row.dataSourceId) ?? '–',
    },
    filter: { name: 'dataSourceId', label: one, options },
  };
}

import type { ToolTest } from '@tallybus/contracts/mcp';
import type { ServerConfig } from '@tallybus/contracts/mcp-server-config';
import type { ToolRecord } from '@tallybus/gateway/api-types';
import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { Wrench } from 'lucide-react';
import { client } from '../../api/client.ts';
import { type Kind, usePermission } from '../records/kind.ts';
import { useToolTexts } from './texts.ts';

export type Tool = ToolRecord & {
  /** Write-only: responses have only `address`. */
  configJson?: Partial<ServerConfig>;
};

export const tools: Kind<Tool> = {
  path: '/mcp/tool',
  permission: 'mcp:tool',
  page: '/admin/tools',
  icon: Wrench,
  label: 'name',
  blank: { type: 'REMOTE', status: 'ENABLED', timeoutSeconds: 60 },
  useTexts: useToolTexts,
};

/** A test can start a command, so it runs only when asked for. After that, a save repeats it. */
export function useToolTest(id: string, isWanted: boolean): UseQueryResult<ToolTest> {
  const path = `${tools.path}/${id}/test`;
  return useQuery({
    queryKey: [path],
    queryFn: () => client.call<ToolTest>('POST', path),
    enabled: usePermission(tools)('test') && isWanted,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  });
}

import type { ModelRecord, ModelRequest, ProviderRecord } from '@tallybus/gateway/api-types';
import { Building, Cpu } from 'lucide-react';
import type { Kind } from '../records/kind.ts';
import { useModelTexts, useProviderTexts } from './texts.ts';

export type Model = ModelRecord & {
  /** Write-only. `null` clears the stored key. */
  apiKey?: ModelRequest['apiKey'] | null;
  /** Write-only. An empty object clears the stored headers. */
  headers?: Record<string, string> | null;
};

export const models: Kind<Model> = {
  path: '/system/model',
  permission: 'system:model',
  page: '/admin/models',
  icon: Cpu,
  label: 'modelName',
  blank: { category: 'chat', providerCode: 'custom_api' },
  useTexts: useModelTexts,
};

export type Provider = ProviderRecord;

export const providers: Kind<Provider> = {
  path: '/system/provider',
  permission: 'system:provider',
  page: '/admin/providers',
  icon: Building,
  label: 'providerName',
  blank: { status: '0' },
  useTexts: useProviderTexts,
};

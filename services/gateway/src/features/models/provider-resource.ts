import { checkUrl } from '@tallybus/runtime/outbound';
import { providers } from '@tallybus/store/tables/providers';
import { z } from 'zod';
import { nameField, remarkField, statusField } from '../../crud/fields.ts';
import { contains, equals } from '../../crud/listing.ts';
import { defineResource } from '../../crud/resource.ts';

/** Providers that need no record. Its code and `apiHost` select a model's default protocol. */
export const builtInProviders = [
  { providerCode: 'openai', providerName: 'OpenAI', apiHost: 'https://api.openai.com/v1' },
  { providerCode: 'azure', providerName: 'Azure OpenAI', apiHost: null },
  { providerCode: 'anthropic', providerName: 'Anthropic', apiHost: 'https://api.anthropic.com/v1' },
  { providerCode: 'deepseek', providerName: 'DeepSeek', apiHost: 'https://api.deepseek.com/v1' },
  {
    providerCode: 'qianwen',
    providerName: 'Qwen',
    apiHost: 'https://dashscope.aliyuncs.com/compatible-mode/v1',
  },
  {
    providerCode: 'gemini',
    providerName: 'Gemini',
    apiHost: 'https://generativelanguage.googleapis.com/v1beta/openai',
  },
  { providerCode: 'zhipu', providerName: 'Zhipu', apiHost: 'https://open.bigmodel.cn/api/paas/v4' },
  { providerCode: 'ollama', providerName: 'Ollama', apiHost: 'http://127.0.0.1:11434/v1' },
  { providerCode: 'llamacpp', providerName: 'llama.cpp', apiHost: 'http://127.0.0.1:8080/v1' },
  { providerCode: 'vllm', providerName: 'vLLM', apiHost: null },
  { providerCode: 'custom_api', providerName: 'OpenAI-compatible', apiHost: null },
];

export const providerCodeField = nameField(50).toLowerCase();

export const apiHostField = z.string().trim().max(500).optional().describe('The URL up to `/v1`');

const { id, providerName, providerCode, status, sortOrder, createTime, updateTime } = providers;

export const providerResource = defineResource({
  name: 'provider',
  path: '/system/provider',
  permission: 'system:provider',
  table: providers,
  label: 'providerName',
  fields: z.object({
    providerName: nameField(200),
    providerCode: providerCodeField,
    providerIcon: z.string().max(255).optional(),
    providerDesc: z.string().max(500).optional(),
    apiHost: apiHostField,
    status: statusField,
    sortOrder: z.int32().default(0),
    remark: remarkField,
  }),
  address: ['apiHost'],
  prepare({ apiHost }, { trusted, gateway: { env } }) {
    if (apiHost) checkUrl(apiHost, { trusted, env });
    return {};
  },
  filters: {
    providerName: contains(providerName),
    providerCode: contains(providerCode),
    status: equals(status),
  },
  sortable: { id, providerName, providerCode, status, sortOrder, createTime, updateTime },
  order: { by: sortOrder },
});

import { createFieldError, TallybusError } from '@tallybus/contracts/errors';
import {
  environmentReference,
  localServerSchema,
  remoteServerSchema,
  type ServerConfig,
} from '@tallybus/contracts/mcp-server-config';
import { validate } from '@tallybus/contracts/validate';
import { checkUrl } from '@tallybus/runtime/outbound';
import type { McpTool } from '@tallybus/store/tables/mcp-tools';
import { z } from 'zod';
import type { Change } from '../../crud/change.ts';

const schemas = {
  LOCAL: z.object({ configJson: localServerSchema }),
  REMOTE: z.object({ configJson: remoteServerSchema }),
};

/** Validates `configJson` against the caller's privileges, and encrypts it. */
export function prepareServerColumns(
  type: keyof typeof schemas,
  rawConfig: string | object,
  { caller, gateway }: Change,
): Pick<McpTool, 'sealedConfig' | 'address' | 'trusted'> {
  const trusted = caller.user.operator;
  const { configJson: config } = validate(schemas[type], { configJson: parseJson(rawConfig) });
  if (!trusted) rejectHostAccess(config);
  return {
    sealedConfig: gateway.store.secrets.seal(JSON.stringify(config)),
    address:
      'command' in config
        ? config.command
        : checkUrl(config.baseUrl, { trusted, env: gateway.env }).origin,
    trusted,
  };
}

function parseJson(rawConfig: string | object): unknown {
  try {
    return typeof rawConfig === 'string' ? JSON.parse(rawConfig) : rawConfig;
  } catch {
    throw createFieldError('configJson', 'invalid_json', 'is not valid JSON.');
  }
}

function rejectHostAccess(config: ServerConfig): void {
  if ('command' in config) {
    throw new TallybusError('forbidden', 'Only the operator may set up a command.');
  }
  if (Object.values(config.headers).some((value) => environmentReference.test(value))) {
    throw new TallybusError('forbidden', 'Only the operator may use env: values.');
  }
}

import { TallybusError } from '@tallybus/contracts/errors';
import { environmentReference, type ServerConfig } from '@tallybus/contracts/mcp-server-config';
import type { Environment } from '@tallybus/runtime/settings';
import type { Secrets } from '@tallybus/store/secrets';
import type { McpTool } from '@tallybus/store/tables/mcp-tools';
import type { TokenSource } from '../oauth/token-source.ts';

const secretName = /authorization|cookie|credential|key|passw|secret|token/i;
/** Blanking a shorter value would damage ordinary output. */
const shortestSecret = 8;

export interface ServerSettings {
  config: ServerConfig;
  trusted: boolean;
  tokens?: TokenSource;
  /** Blanks the record's secrets, which a server may echo in its output or its errors. */
  redact(text: string): string;
}

/** Unseals a record's configuration and fills in its `env:` references. */
export function openSettings(record: McpTool, secrets: Secrets, env: Environment): ServerSettings {
  const { trusted, sealedConfig } = record;
  const stored: ServerConfig = JSON.parse(secrets.open(sealedConfig ?? ''));
  if ('command' in stored && !trusted) {
    throw new TallybusError('forbidden', 'Only the operator may set up a command.');
  }

  const hidden: string[] = [];
  function resolve(name: string, given: string): string {
    const value = given.replace(environmentReference, (_, variable: string) => {
      if (!trusted) throw new TallybusError('forbidden', 'Only the operator may use env: values.');
      const found = env[variable];
      if (found) return found;
      throw new TallybusError('invalid_request', `${variable} is not set for mcp-broker.`);
    });
    if (value !== given || secretName.test(name)) hidden.push(value.replace(/^\w+ /, ''));
    return value;
  }
  const resolveAll = (values: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([name, given]) => [name, resolve(name, given)]));

  const config =
    'command' in stored
      ? { ...stored, env: resolveAll(stored.env) }
      : { ...stored, headers: resolveAll(stored.headers) };
  if ('baseUrl' in config) {
    for (const [name, value] of new URL(config.baseUrl).searchParams) {
      if (secretName.test(name)) hidden.push(value);
    }
  }
  const blanked = hidden.filter(({ length }) => length >= shortestSecret);
  const redact = (text: string): string =>
    blanked.reduce((rest, secret) => rest.replaceAll(secret, '[secret]'), text);
  return { config, trusted, redact };
}

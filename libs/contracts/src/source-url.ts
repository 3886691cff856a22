import { createFieldError, TallybusError } from './errors.ts';
import { parseTimezone } from './timezone.ts';

export interface SourceAddress {
  kind: 'mysql' | 'postgres';
  host: string;
  port: number;
  database: string;
  /** Where the tables are. In MySQL that is the database itself. */
  schema: string;
  /** `encrypt` accepts any certificate, as the `require` mode of both servers' clients does. */
  tls: 'off' | 'encrypt' | 'verify';
  /** Whether MySQL's key for the password may be fetched over a connection without TLS. */
  allowPublicKeyRetrieval: boolean;
  /** JDBC's `serverTimezone` or `connectionTimeZone`, as written. */
  timezoneOption: string | undefined;
}

const kinds = new Map<string, SourceAddress['kind']>([
  ['mysql:', 'mysql'],
  ['mariadb:', 'mysql'],
  ['postgres:', 'postgres'],
  ['postgresql:', 'postgres'],
]);
const defaultPorts = { mysql: 3306, postgres: 5432 };

/** Reads a plain or JDBC URL. Options that are not named here never reach a driver. */
export function parseSourceUrl(text: string): SourceAddress {
  const url = URL.parse(text.trim().replace(/^jdbc:/i, ''));
  const kind = kinds.get(url?.protocol ?? '');
  const database = url && decodePath(url.pathname);
  if (!url?.hostname || !kind || !database) {
    throw new TallybusError(
      'invalid_request',
      "A data source's URL looks like mysql://host:3306/database or postgres://host:5432/database.",
    );
  }
  const options = new Map([...url.searchParams].map(([key, value]) => [key.toLowerCase(), value]));
  const schema = options.get('schema') || options.get('currentschema') || 'public';
  return {
    kind,
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port) || defaultPorts[kind],
    database,
    schema: { mysql: database, postgres: schema }[kind],
    tls: getTls(options),
    allowPublicKeyRetrieval: isOn(options.get('allowpublickeyretrieval')),
    timezoneOption: options.get('servertimezone') || options.get('connectiontimezone') || undefined,
  };
}

/** The time zone that a URL names. Undefined means the server's own. */
export function getUrlTimezone({ timezoneOption }: SourceAddress): string | undefined {
  // JDBC's LOCAL is the client's zone, which says nothing about the data.
  if (timezoneOption === undefined || /^(server|local)$/i.test(timezoneOption)) return undefined;
  const timezone = parseTimezone(timezoneOption);
  if (timezone) return timezone;
  throw createFieldError(
    'url',
    'invalid_timezone',
    `serverTimezone "${timezoneOption}" is not a time zone such as Asia/Shanghai or +08:00.`,
    { timezone: timezoneOption },
  );
}

function decodePath(path: string): string | undefined {
  try {
    return decodeURIComponent(path.replace(/^\/|\/$/g, ''));
  } catch {
    return undefined;
  }
}

function isOn(option = ''): boolean {
  return /^(true|1)$/i.test(option);
}

function getTls(options: Map<string, string>): SourceAddress['tls'] {
  const isTrue = (name: string): boolean => isOn(options.get(name));
  const mode = (options.get('sslmode') ?? options.get('ssl-mode'))?.toLowerCase();
  if (mode === undefined) {
    if (isTrue('ssl') || isTrue('verifyservercertificate')) return 'verify';
    return isTrue('usessl') || isTrue('requiressl') ? 'encrypt' : 'off';
  }
  if (mode.startsWith('disable')) return 'off';
  return /^(require|prefer|trust)/.test(mode) ? 'encrypt' : 'verify';
}

import { unescape as unescapePart } from 'node:querystring';
import { TallybusError, toFailure } from '@tallybus/contracts/errors';
import { getUrlTimezone, parseSourceUrl } from '@tallybus/contracts/source-url';
import { type Environment, listSetting, readSettings } from '@tallybus/runtime/settings';
import { agents } from '@tallybus/store/tables/agents';
import { dataSources } from '@tallybus/store/tables/data-sources';
import { eq } from 'drizzle-orm';
import { z } from 'zod';
import { applySettings, loadAppliedSettings } from './apply-settings.ts';
import { agentKind, findRecord, insertRecord, sourceKind, type Writer } from './records.ts';

interface SourceSettings {
  url: string;
  username: string;
  password: string;
  allowedTables: string[];
  timezone?: string;
}

const settingsName = 'source';
const sourceName = 'agent';
const lookup = eq(dataSources.name, sourceName);

const settings = z.object({
  AGENT_DB_URL: z.string().max(1000),
  AGENT_DB_USERNAME: z.string().optional(),
  AGENT_DB_PASSWORD: z.string().optional(),
  AGENT_ALLOWED_TABLES: listSetting(),
});

/** Credentials may be in the URL, as a user part or as JDBC options. They are never stored there. */
export function readAgentSource(env: Environment): SourceSettings | undefined {
  if (!env.AGENT_DB_URL) return undefined;
  const given = readSettings(settings, env);
  const url = readUrl(given.AGENT_DB_URL);
  const takeOption = (name: string): string | undefined => {
    const value = url.searchParams.get(name) ?? undefined;
    url.searchParams.delete(name);
    return value;
  };
  const inUrl = {
    username: takeOption('user') ?? unescapePart(url.username),
    password: takeOption('password') ?? unescapePart(url.password),
  };
  Object.assign(url, { username: '', password: '' });

  const username = given.AGENT_DB_USERNAME ?? inUrl.username;
  if (!username) throw badSetting('AGENT_DB_USERNAME must be set along with AGENT_DB_URL.');
  return {
    url: url.href,
    username,
    password: given.AGENT_DB_PASSWORD ?? inUrl.password,
    allowedTables: given.AGENT_ALLOWED_TABLES,
    timezone: getUrlTimezone(parseSourceUrl(url.href)),
  };
}

/** Saves the source if the settings give one. Returns the agent on it, also from an earlier start. */
export async function saveAgentSource(
  writer: Writer,
  source: SourceSettings | undefined,
): Promise<string | undefined> {
  const { id, isNew } = source ? await applySource(writer, source) : await findSource(writer);
  if (!id) return undefined;
  // The agent is found by its source, so it may have been renamed.
  const agent = await findRecord(writer, agentKind, eq(agents.dataSourceId, id));
  if (agent || !isNew) return agent?.id;
  return insertRecord(writer, agentKind, {
    agentName: 'Data Assistant',
    agentDescribe: 'Answers questions about your database with tables and charts',
    dataSourceId: id,
  });
}

function applySource(
  writer: Writer,
  { url, username, password, ...values }: SourceSettings,
): ReturnType<typeof applySettings> {
  return applySettings(writer, {
    name: settingsName,
    kind: sourceKind,
    lookup,
    initialValues: { name: sourceName, policies: [] },
    address: { url, username },
    secret: { column: 'sealedPassword', value: password },
    values,
  });
}

async function findSource(writer: Writer): ReturnType<typeof applySettings> {
  const applied = await loadAppliedSettings(writer, settingsName);
  const id = applied?.recordId ?? (await findRecord(writer, sourceKind, lookup))?.id;
  return { id, isNew: false };
}

function readUrl(text: string): URL {
  try {
    getUrlTimezone(parseSourceUrl(text));
  } catch (error) {
    throw badSetting(`AGENT_DB_URL: ${toFailure(error).message}`);
  }
  return new URL(text.trim().replace(/^jdbc:/i, ''));
}

function badSetting(message: string): TallybusError {
  return new TallybusError('invalid_request', `Bad setting. ${message}`);
}

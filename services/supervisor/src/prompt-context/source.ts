import { getAgentDataAccess } from '@tallybus/authorization/agent-data-access';
import type { DataAccess } from '@tallybus/contracts/data-access';
import type { Failure } from '@tallybus/contracts/errors';
import { describeSource, type SourceDescription } from '@tallybus/contracts/sql';
import { estimateTokens } from '@tallybus/runtime/token-estimate';
import type { Run } from '../run/run.ts';
import { stepFailure } from '../run/step.ts';
import { loadHistory } from './history.ts';

export function getDataAccess({ job: { identity, agent } }: Run): DataAccess {
  return getAgentDataAccess(identity, agent);
}

/** The agent's database as it bears on this question, or the reason why it cannot be queried. */
export async function loadSource(
  run: Run,
  schemaTokens?: number,
): Promise<SourceDescription | { failure: Failure }> {
  try {
    const access = getDataAccess(run);
    // A follow-up such as "use September" names no table, so the questions before it count too.
    const earlier = (await run.load(loadHistory)).questions.slice(-2);
    const question = [run.job.question, ...earlier].join('\n');
    const source = await run.request(describeSource, { access, question, schemaTokens });
    run.journal.stampProse(source.stamps);
    return source;
  } catch (error) {
    return { failure: stepFailure(run, error) };
  }
}

export async function canQuery(run: Run): Promise<boolean> {
  return !('failure' in (await run.load(loadSource)));
}

/** `schemaTokens` lowers the budget of the schema, for a small context window. */
export async function formatSourceSection(run: Run, schemaTokens?: number): Promise<string> {
  const source = await (schemaTokens === undefined
    ? run.load(loadSource)
    : loadSource(run, schemaTokens));
  if ('failure' in source) return `# Database\nNot available. ${source.failure.message}`;
  const { dialect, maxRows, schema, omittedTables, legend } = source;
  const examples = source.examples.filter(
    ({ sql }) => schemaTokens === undefined || estimateTokens(sql) <= schemaTokens / 8,
  );
  return [
    `# Database (${dialect}, read-only, at most ${maxRows} rows a result)`,
    omittedTables === 0
      ? 'These are all the allowed tables: skip any instruction to list or inspect them.'
      : `${omittedTables} more tables are not shown. To search them, delegate a task without sql.`,
    ...legend,
    schema,
    ...examples.map(({ question, sql }) => `Verified example: ${question}\n${sql}`),
  ].join('\n');
}

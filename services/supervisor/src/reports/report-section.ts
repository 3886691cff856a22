import { describeReports } from '@tallybus/contracts/reports';
import { asData } from '../results/as-data.ts';
import type { Run } from '../run/run.ts';
import { stepFailure } from '../run/step.ts';
import { getScope, loadLastReport } from './show-report.ts';

/** The agent's reports as this user may use them, or why they cannot be used. */
export async function loadReports(run: Run): Promise<{ description?: string; failure?: string }> {
  if (!run.job.agent?.reportIds.length) return {};
  try {
    return await run.request(describeReports, { scope: getScope(run) });
  } catch (error) {
    return { failure: stepFailure(run, error).message };
  }
}

export async function reportSection(run: Run): Promise<string | undefined> {
  const [{ description, failure }, last] = await Promise.all([
    run.load(loadReports),
    run.load(loadLastReport),
  ]);
  if (!description) return failure && `# Reports\nNot available. ${failure}`;
  return `# Reports\n${description}${last ? `\n${asData('last runReport', last.request)}` : ''}`;
}

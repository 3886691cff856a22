import { setTimeout as sleep } from 'node:timers/promises';
import { checkModel } from '../checks/model.ts';
import { checkDataDirectory, checkGateway } from '../checks/place.ts';
import { checkServer } from '../checks/servers.ts';
import { checkSource } from '../checks/source.ts';
import { checkTimezones } from '../checks/timezones.ts';
import { DataDirectory } from '../stack/data-directory.ts';
import { describeFailure } from '../terminal/messages.ts';
import { painterFor } from '../terminal/paint.ts';
import { printableLine } from '../terminal/printable.ts';

const patienceSeconds = 30;

type Check = () => Promise<string | { warning: string }>;

interface Outcome {
  passed: boolean;
  text: string;
  isWarning?: boolean;
}

/** A check says what it found, or throws what is wrong and how to mend it. */
export async function doctor(): Promise<void> {
  const folder = new DataDirectory(process.env);
  const card = folder.readConnectionInfo();
  const env = { ...process.env, ...card?.settings };
  const checks: Record<string, Check> = {
    'Data folder': () => checkDataDirectory(folder),
    NATS: () => checkServer('nats', env),
    MySQL: () => checkServer('database', env),
    Redis: () => checkServer('redis', env),
    Gateway: () => checkGateway(card, env),
    Model: () => checkModel(env),
    'Data source': () => checkSource(env),
    'Time zones': () => checkTimezones(env),
  };

  const paint = painterFor(process.stdout);
  const running = Object.entries(checks).map(([name, check]) => ({ name, outcome: run(check) }));
  for (const { name, outcome } of running) {
    const { passed, text, isWarning } = await outcome;
    const mark = isWarning ? paint('yellow', 'warn') : passed ? 'ok  ' : paint('red', 'FAIL');
    console.log(`${mark}  ${name.padEnd(12)} ${printableLine(text)}`);
    if (!passed) process.exitCode = 1;
  }
}

function run(check: Check): Promise<Outcome> {
  const silence = { passed: false, text: `No answer within ${patienceSeconds} seconds.` };
  return Promise.race([
    check().then(
      (result) =>
        typeof result === 'string'
          ? { passed: true, text: result }
          : { passed: true, text: result.warning, isWarning: true },
      (error) => ({ passed: false, text: describeFailure(error) }),
    ),
    sleep(patienceSeconds * 1000, silence, { ref: false }),
  ]);
}

#!/usr/bin/env node
import { enableCompileCache } from 'node:module';
import { Argument, Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { addAskingCommands, remoteOption } from './asking/commands.ts';
import { serviceNames } from './stack/services.ts';
import { getExitCode, usageExitCode } from './terminal/exit-code.ts';

enableCompileCache();

function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  tallybus ${line}`).join('\n')}`;
}

const discardOption = [
  '--discard-unreadable',
  'delete the stored secrets that no key opens, after their key was lost',
] as const;

// Each command loads its code when it runs, so none pays for what another needs.
const program = new Command('tallybus')
  .description(manifest.description)
  .version(manifest.version)
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : usageExitCode))
  .showHelpAfterError('Add --help to see what it takes.')
  .addHelpText(
    'after',
    `
Examples (in a clone, write "npm start --" for "tallybus"):
  tallybus ask "Show paid sales by region for August 2026 as a bar chart"
  tallybus chat
  tallybus up
  TALLYBUS_MODEL=qwen3 TALLYBUS_MODEL_URL=http://127.0.0.1:11434/v1 tallybus up

Settings are environment variables: see docs/configuration.md.`,
  );

program
  .command('up')
  .description('run every service, and whichever of NATS, MySQL and Redis has no URL set')
  .option('--split', 'run each service as its own process, and restart one that dies')
  .action(async (options) => (await import('./commands/up.ts')).up(options));

addAskingCommands(program);

program
  .command('eval')
  .description('ask questions whose SQL is known, and report how many get the right rows')
  .argument('<file>', 'one JSON object a line: {id, db, question, sql}')
  .option('--agent <name>', "the agent to ask; by default the one on each question's db")
  .option('--db <name>', 'only the questions on this database')
  .option('--gold', 'send the gold SQL through the guard, with no model')
  .option('--threshold <percent>', 'exit with 1 if the accuracy is lower')
  .option('--strict', 'require the same columns, exact decimals, and dates of the same type')
  .option('--any-order', 'ignore the order of rows, also under ORDER BY')
  .option('--concurrency <count>', 'questions asked at once', '4')
  .option('--json', 'print the report as JSON')
  .addHelpText('after', examples('eval questions.jsonl --threshold 80'))
  .action(async (file, options) => (await import('./commands/eval.ts')).evaluate(file, options));

program
  .command('apply')
  .description('store the sources, examples, reports, agents and workflows in YAML files')
  .argument('<path...>', 'files, or folders of them')
  .option('--dry-run', 'check everything and say what would change, but store nothing')
  .option(...remoteOption)
  .addHelpText('after', examples('apply --dry-run deploy/demo/sales-workflow.yaml'))
  .action(async (paths, options) => (await import('./commands/apply.ts')).apply(paths, options));

program
  .command('export')
  .description('write them as YAML, without secrets')
  .argument('[file]', 'by default, standard output')
  .option(...remoteOption)
  .action(async (file, options) =>
    (await import('./commands/export.ts')).exportFile(file, options),
  );

program
  .command('serve')
  .description('run one service against existing servers')
  .addArgument(new Argument('<name>').choices(serviceNames))
  .addHelpText('after', examples('serve gateway'))
  .action(async (name) => (await import('./commands/serve.ts')).serve(name));

program
  .command('migrate')
  .description('bring the control database up to date, and create the first administrator')
  .option('--demo', 'also load the demo: needs NATS, Redis and the right to create databases')
  .action(async (options) => (await import('./commands/migrate.ts')).migrate(options));

program
  .command('reseal')
  .description('seal every stored secret with TALLYBUS_SECRET_KEY, after that key has changed')
  .option(...discardOption)
  .action(async (options) => (await import('./commands/reseal.ts')).resealSecrets(options));

program
  .command('backup')
  .description('write the control database to a file, and verify that file')
  .argument('<file>', 'a file that does not exist yet')
  .addHelpText('after', examples('backup tallybus.jsonl.gz'))
  .action(async (file) => (await import('./commands/backup.ts')).backUpDatabase(file));

program
  .command('restore')
  .description('verify a backup, and load it into an empty database or a new data directory')
  .argument('<file>')
  .option('--verify-only', 'check the file, and change nothing')
  .option(...discardOption)
  .addHelpText('after', examples('restore tallybus.jsonl.gz'))
  .action(async (file, options) =>
    (await import('./commands/restore.ts')).restoreDatabase(file, options),
  );

program
  .command('doctor')
  .description('check each dependency, and say how to mend it')
  .action(async () => (await import('./commands/doctor.ts')).doctor());

program
  .command('reset-password')
  .description('give a user a new password, and enable them')
  .argument('<user>')
  .option('--tenant <id>', "the user's tenant, if not the default one")
  .option('--password-stdin', 'read the password from stdin instead of generating one')
  .addHelpText('after', examples('reset-password admin'))
  .action(async (user, options) =>
    (await import('./commands/reset-password.ts')).resetPassword(user, options),
  );

// The reader of a pipe, such as `head`, has left. Children end by themselves when we do.
process.stdout.on('error', () => process.exit(141));

try {
  await program.parseAsync();
} catch (error) {
  (await import('./terminal/messages.ts')).showFailure(error);
  process.exitCode = getExitCode(error);
}
// Whatever a failed start left open must not keep the command from ending.
process.stderr.write('', () => process.stdout.write('', () => process.exit()));

// Type-checks the code that runs in the browser against ES2023. The web app's program also
// contains the gateway's sources, for the API types. Those run on Node, so their errors are ignored.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

const browserDirectories = [
  'services/web/',
  'libs/answer/',
  'libs/client/',
  'libs/contracts/',
  'libs/workflow/',
];

const command = 'npx tsc -p services/web --lib es2023,dom,dom.iterable --pretty false';
const { status, stdout, stderr } = spawnSync(command, {
  cwd: join(import.meta.dirname, '..'),
  shell: true,
  encoding: 'utf8',
});
const diagnostics = stdout.split('\n').filter((line) => /^\S+\(\d+,\d+\): error /.test(line));
if (status !== 0 && diagnostics.length === 0) {
  throw new Error(`"${command}" exited with status ${status}: ${stdout}${stderr}`);
}

const browserErrors = diagnostics.filter((line) =>
  browserDirectories.some((directory) => line.startsWith(directory)),
);
if (browserErrors.length > 0) {
  console.error(`Browser code must use only ES2023 APIs:\n${browserErrors.join('\n')}`);
  process.exitCode = 1;
}

// `npm start`: sets up, then becomes the `tallybus` command.
import './set-up.mjs';
import { join } from 'node:path';

// npm runs scripts in the project's root. The default data folder stays there, while a path that
// the user gave is relative to where they stand.
process.env.TALLYBUS_DATA_DIR ||= join(import.meta.dirname, '../.tallybus');
process.chdir(process.env.INIT_CWD ?? '.');
if (process.argv.length === 2) process.argv.push('up');

await import('../cli/dist/node/tallybus.js');

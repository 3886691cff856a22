import { createInterface } from 'node:readline';

/** The lines of stdin that are not blank. A terminal gets a prompt, editing and history. */
export async function* typedLines(): AsyncGenerator<string> {
  const lines = process.stdin.isTTY ? prompted() : createInterface({ input: process.stdin });
  for await (const line of lines) {
    if (line.trim() !== '') yield line.trim();
  }
}

/** Lets go of the terminal after each line, so that an answer can be interrupted or approved. */
async function* prompted(): AsyncGenerator<string> {
  const history: string[] = [];
  for (;;) {
    const editor = createInterface({ input: process.stdin, output: process.stderr, history });
    editor.prompt();
    const { value, done } = await editor[Symbol.asyncIterator]().next();
    editor.close();
    if (done) return console.error();
    yield value;
  }
}

import { expect, onTestFinished, test } from 'vitest';
import { Subprocess } from '../subprocess/subprocess.ts';

test('where the native library cannot be loaded, a search says so', async () => {
  const index = new Subprocess('search-index', { execArgv: ['--no-addons'] });
  onTestFinished(() => index.stop());
  const query = { text: 'refund', limit: 10 };
  await expect(index.call('search', { name: 'base', query })).rejects.toMatchObject({
    code: 'retrieval_failed',
    message: expect.stringContaining(`cannot run on this ${process.platform}-${process.arch}`),
  });
  expect(index.running).toBe(true);
});

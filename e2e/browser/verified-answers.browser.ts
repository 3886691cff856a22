import { expect } from 'vitest';
import { august, call } from '../sales-script.ts';
import { ended, send } from './asking.ts';
import { expectAccessible, test } from './harness.ts';

test('a warning stands above its result, and a verified number opens its cell', async ({
  open,
  stack,
}) => {
  const page = await open(`/new?with=agent:${stack.agentId}`);
  const sql = august.replace("= 'PAID'", "IN ('PAID', 'SETTLED')");
  const query = { toolCalls: [call('SqlAgent', { sql, final: false })] };
  const prose = { text: '华南 sold **2,400**, or 25% of the total. 西部 sold 5,150.' };
  stack.model.script([query, { toolCalls: [call('executeSql', { sql })] }, prose, prose]);
  const turn = await ended(await send(page, 'August by region'));
  await turn
    .getByRole('note')
    .filter({ hasText: /Warning.*SETTLED/ })
    .waitFor();
  await turn.getByText(/Checked.*filter values \(warning\)/).waitFor();
  await turn.getByText('5,150 (unverified)').waitFor();
  await expectAccessible(page);

  await page.reload();
  await turn.getByRole('button', { name: '2,400' }).click();
  const highlighted = page.getByRole('dialog').locator('td[data-highlighted]');
  await expect.poll(() => highlighted.allTextContents()).toEqual(['2400.00']);
});

import type { Locator, Page } from 'playwright-core';

/** Sends a question, and gives its turn. */
export async function send(page: Page, question: string): Promise<Locator> {
  await page.getByLabel('Your question').fill(question);
  await page.getByRole('button', { name: 'Send', disabled: false }).click();
  return page.getByRole('article').filter({ hasText: question }).last();
}

export async function ended(turn: Locator): Promise<Locator> {
  await turn.and(turn.page().locator('[aria-busy=false]')).waitFor();
  return turn;
}

export async function getRows(place: Locator): Promise<string[][]> {
  await place.getByRole('table').waitFor();
  return place
    .locator('tbody tr:has(td)')
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
}

/** The words and numbers that a chart has drawn. */
export function getLabels(place: Locator): Promise<string[]> {
  return place
    .getByRole('img', { name: /^Chart/ })
    .locator('text')
    .allTextContents();
}

export function showView(place: Locator, view: 'Chart' | 'Table' | 'SQL'): Promise<void> {
  return place.getByRole('radiogroup').getByText(view).click();
}

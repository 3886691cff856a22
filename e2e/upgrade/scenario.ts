// Values that both the recorder and the test use.

export const password = 'upgrade-test-password';
export const modelKey = 'sealed-model-key';
export const refundAccount = 'sealed-account';

export const invoiceTotalsSql = `SELECT customer_id, SUM(amount) AS total FROM invoices
GROUP BY customer_id ORDER BY customer_id`;

export const questions = {
  chart: 'Chart the invoice totals',
  commandLine: 'Hello from the command line',
  awaitingApproval: 'List the customers and refund the second invoice',
  interrupted: 'This run is interrupted',
  queued: 'This run is queued',
};

export const passages = ['Refunds take five days.', 'Shipping is free for members.'];

/** One dimension for each topic, so that only the vectors connect "money back" with "refund". */
export function embedByTopic(texts: string[]): number[][] {
  return texts.map((text) => [
    Number(/refund|money back/i.test(text)),
    Number(/shipping/i.test(text)),
    0.1,
  ]);
}

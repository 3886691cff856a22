/** The result's own digits, in groups of three. `Intl` is slow to load and to call. */
export function groupDigits(amount: string | number): string {
  return String(amount).replace(/\d+/, (whole) => {
    const digits = String(BigInt(whole));
    const lead = digits.length % 3 || 3;
    return digits.slice(0, lead) + digits.slice(lead).replace(/\d{3}/g, ',$&');
  });
}

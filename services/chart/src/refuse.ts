import { TallybusError } from '@tallybus/contracts/errors';
import type { Cell } from '@tallybus/contracts/report-data';

/** A model reads the message, so it names the cause and the repair. */
export function refuse(message: string): never {
  throw new TallybusError('chart_invalid', message);
}

/** A name or a cell inside a message: marked off as data, and bounded. */
export function quote(cell: Cell): string {
  const isLong = typeof cell === 'string' && cell.length > 80;
  return JSON.stringify(isLong ? `${cell.slice(0, 80)}…` : cell);
}

import { z } from 'zod';

export const timeSchema = z.string().describe("`yyyy-MM-dd HH:mm:ss`, in the server's zone");

/** RuoYi's format. The server's zone is the process's, which `TZ` sets. */
export function formatTime(time: Date): string {
  const shifted = new Date(time.getTime() - time.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace('T', ' ');
}

/** `yyyy-MM-dd`, read as the midnight that begins the day in the server's zone. */
export const dayField = z.iso
  .date()
  .refine((day) => day >= '1970' && day < '9999', 'must be a year from 1970 on')
  .transform((day) => new Date(`${day}T00:00`));

export function getStartOfDay(time: Date, dayOffset: number): Date {
  return new Date(time.getFullYear(), time.getMonth(), time.getDate() + dayOffset);
}

import { currentLocale } from './language.ts';

export function formatCount(count: number): string {
  return count.toLocaleString(currentLocale());
}

export function formatTime(instant: string | number): string {
  const style = { dateStyle: 'medium', timeStyle: 'short' } as const;
  return new Date(instant).toLocaleString(currentLocale(), style);
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.max(1, Math.round(ms))} ms`;
  return ms < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`;
}

import type { Page } from '@tallybus/client/client';
import type { UseQueryResult } from '@tanstack/react-query';
import type { LucideIcon } from 'lucide-react';
import type { Revisioned } from '../../api/edit-record.ts';
import { useGet } from '../../api/requests.ts';
import { useCan } from '../../login/me.ts';
import type { TextsHook } from '../../texts/define-texts.ts';

export interface Stored extends Revisioned {
  /** In the server's zone. */
  updateTime?: string;
}

/** "0" is enabled, "1" is disabled. */
export type Status = '0' | '1';

export interface KindTexts<Row> {
  title: string;
  description: string;
  add: string;
  /** Shown instead of an empty list. */
  none: string;
  /** What goes with a record when it is deleted. */
  lost?: string;
  /** Each field's label, and then any hint. */
  fields: { [Field in keyof Row]?: string[] };
}

/** A kind of record that the API lists, reads, creates, edits and deletes in its one way. */
export interface Kind<Row extends Stored> {
  path: string;
  /** The prefix of its permissions. */
  permission: string;
  /** Where its list is in the app. Its records are below that. */
  page: string;
  icon: LucideIcon;
  /** The field by which people know a record, and search for it. */
  label: keyof Row & string;
  /** What a new record starts with. */
  blank: Partial<Row>;
  useTexts: TextsHook<KindTexts<Row>>;
}

/** Whether the user may take an action, such as `edit`, on this kind of record. */
export function usePermission({ permission }: { permission: string }): (action: string) => boolean {
  const can = useCan();
  return (action) => can(`${permission}:${action}`);
}

/** Every record of a kind. It stays without data for a user who may not list them. */
export function useAll<Row extends Stored>(
  kind: Kind<Row>,
  filters?: Record<string, string>,
): UseQueryResult<Page<Row>> {
  return useGet<Page<Row>>(`${kind.path}/list`, filters, { enabled: usePermission(kind)('list') });
}

export interface Option {
  value: string;
  label: string;
}

export function useOptions<Row extends Stored>(
  kind: Kind<Row>,
  filters?: Record<string, string>,
): Option[] {
  const rows = useAll(kind, filters).data?.rows ?? [];
  return rows.map((row) => ({ value: row.id, label: String(row[kind.label]) }));
}

export function getOptions(labels: Record<string, string>): Option[] {
  return Object.entries(labels).map(([value, label]) => ({ value, label }));
}

export function getLabel(options: Option[], value: string | null | undefined): string | undefined {
  return options.find((option) => option.value === value)?.label;
}

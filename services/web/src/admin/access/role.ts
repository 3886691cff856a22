import type { RoleRecord } from '@tallybus/gateway/api-types';
import { ShieldCheck } from 'lucide-react';
import { getOptions, type Kind, type Option, useAll } from '../records/kind.ts';
import { useRoleTexts } from './role-texts.ts';

export type Role = RoleRecord;

export const roles: Kind<Role> = {
  path: '/system/role',
  permission: 'system:role',
  page: '/admin/roles',
  icon: ShieldCheck,
  label: 'roleName',
  blank: {},
  useTexts: useRoleTexts,
};

/** Other records name a role by its key. */
export function useRoleOptions(): Option[] {
  const defined = useAll(roles).data?.rows ?? [];
  return [
    ...getOptions(useRoleTexts().builtIn),
    ...defined.map(({ roleKey, roleName }) => ({ value: roleKey, label: roleName })),
  ];
}

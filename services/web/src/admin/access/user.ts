import type {
  NewTenantRequest,
  TenantRecord,
  UserRecord,
  UserRequest,
} from '@tallybus/gateway/api-types';
import { Building2, Users } from 'lucide-react';
import type { Kind } from '../records/kind.ts';
import { useTenantTexts, useUserTexts } from './texts.ts';

export type User = UserRecord & Pick<UserRequest, 'password'>;

export const users: Kind<User> = {
  path: '/system/user',
  permission: 'system:user',
  page: '/admin/users',
  icon: Users,
  label: 'userName',
  blank: { status: '0', roles: ['user'] },
  useTexts: useUserTexts,
};

export type Tenant = TenantRecord &
  Partial<Pick<NewTenantRequest, 'tenantId' | 'username' | 'password'>>;

export const tenants: Kind<Tenant> = {
  path: '/system/tenant',
  permission: 'system:tenant',
  page: '/admin/tenants',
  icon: Building2,
  label: 'companyName',
  blank: { username: 'admin' },
  useTexts: useTenantTexts,
};

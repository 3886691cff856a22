import type { UserInfo } from '@tallybus/gateway/api-types';
import { createContext, use } from 'react';

export type Me = UserInfo;

export const MeContext = createContext<Me | undefined>(undefined);

/** Who is logged in. Every page is inside `RequireLogin`, so there always is someone. */
export function useMe(): Me {
  return use(MeContext) as Me;
}

const everyUsers = /^(system:(session|message|apikey)|agent:(run|pin)):/;

/** Whether the user may do anything that an ordinary user may not. */
export function useAdministers(): boolean {
  return useMe().permissions.some((permission) => !everyUsers.test(permission));
}

/** Such as `can('agent:agent:edit')`. It only spares the user a refusal: the gateway decides. */
export function useCan(): (permission: string) => boolean {
  const { permissions } = useMe();
  return (permission) => permissions.includes(permission);
}

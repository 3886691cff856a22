import type { User } from '@tallybus/store/tables/users';

export function isAdministrator(user: User): boolean {
  return user.operator || user.roles.includes('admin');
}

/** An embedded user has no roles, and may use only the agents that its issuer named. */
export function canUseAgent(user: User, agent: { id: string; roles: string[] }): boolean {
  return user.embedAgentIds?.includes(agent.id) ?? hasRequiredRole(user, agent);
}

/** Empty `roles` admit any user. Administrators always pass, as they may edit the record. */
export function hasRequiredRole(user: User, { roles }: { roles: string[] }): boolean {
  return (
    roles.length === 0 || isAdministrator(user) || roles.some((role) => user.roles.includes(role))
  );
}

import type { DeploymentRole, TokenScope, Visibility } from '@/server/core/access';
import type { Actor, Grant } from '@/server/core/grant';

/** A caller whose credential has been checked, before any operation has been allowed. */
export interface Principal {
  actor: Actor;
  credential: Grant['credential'];
  deploymentRole: DeploymentRole | null;
  /** Set for a token: it narrows what its identity may do. */
  token: {
    /** Null when the token carries a deployment role instead. */
    tenantId: string | null;
    scopes: readonly TokenScope[];
    repos: readonly string[] | null;
    visibility: Visibility;
  } | null;
}

export const actorOf = ({ id, kind, name, email }: Actor): Actor => ({ id, kind, name, email });

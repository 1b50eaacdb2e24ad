import type { IncomingHttpHeaders } from 'node:http';
import type { Principal } from '@/server/auth/principal';
import type { RequestOrigin } from '@/server/core/grant';
import type { Services } from '@/server/services/services';

/** What a door hands to an operation. */
export interface Context {
  services: Services;
  request: RequestOrigin;
  /** Null when no credential was sent. */
  principal: Principal | null;
  /** The caller's proof, for operations that go back in through the public doors as that caller. */
  credentialHeaders: Record<string, string>;
  /** For an operation whose caller proves itself by signing the body. */
  raw: { body: string; headers: IncomingHttpHeaders };
}

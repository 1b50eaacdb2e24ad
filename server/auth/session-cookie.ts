import { parseCookie } from 'cookie';
import { decode, encode, type JWT, type JWTEncodeParams } from 'next-auth/jwt';
import type { ServerSecrets } from '@/server/core/sealed';

/**
 * The cookie holds only the id of a session row; the row decides whether it still counts. A retired secret
 * opens none: the audit log shows those ids, so whoever has both could make anyone's cookie.
 */
export function sessionCookies(publicUrl: string, { current, second }: ServerSecrets) {
  const secure = publicUrl.startsWith('https:');
  const name = `${secure ? '__Host-' : ''}bulkhead.session`;

  const claimsOf = (token: string | undefined): Promise<JWT | null> =>
    decode({ token, secret: current }).catch((error) =>
      second
        ? decode({ token, secret: second }).then((claims) => ({ ...claims, isUnderSecond: true }))
        : Promise.reject(error),
    );

  return {
    secret: current,
    definition: { name, options: { httpOnly: true, sameSite: 'lax', path: '/', secure } } as const,
    /** For next-auth, which renews cookies. One keeps its secret, or a forged one would outlive a leaked secret. */
    jwt: {
      decode: ({ token }: { token?: string }) => claimsOf(token),
      encode: (what: JWTEncodeParams) =>
        encode({ ...what, secret: second && what.token?.isUnderSecond ? second : current }),
    },

    async sessionIdIn(cookieHeader: string | undefined): Promise<string | undefined> {
      const token = cookieHeader && parseCookie(cookieHeader)[name];
      const claims = token ? await claimsOf(token).catch(() => null) : null;
      return claims?.sub;
    },
  };
}

export type SessionCookies = ReturnType<typeof sessionCookies>;

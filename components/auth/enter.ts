import { signIn, signOut } from 'next-auth/react';
import { toast } from 'sonner';
import { tenantPath } from '@/components/console/navigation';

export async function signInByPassword(email: string, password: string) {
  // next-auth reads the error out of the URL it would go to, which by default is this page's own.
  const answer = await signIn('credentials', { email, password, redirect: false, callbackUrl: '/' });
  if (answer?.error === 'CredentialsSignin') throw new Error('The email or the password is wrong.');
  if (!answer?.ok) throw new Error(answer?.error ?? 'The server did not answer. Try again.');
}

/** A full page load, so that nothing fetched for the previous user stays in memory. */
export const enter = (url: string) => window.location.replace(url);

export async function leave() {
  const answer = await signOut({ redirect: false, callbackUrl: '/sign-in' }).catch(() => undefined);
  // next-auth reports a refusal by naming another page.
  if (answer?.url?.endsWith('/sign-in')) window.location.assign('/sign-in');
  else toast.error('You are still signed in', { description: 'The server did not answer. Try again.' });
}

export const startPageOf = (tenantId: string | null) => (tenantId ? tenantPath(tenantId) : '/');

/** The link is spent by now, so if signing in fails the sign-in page is the only way on. */
export const enterWithNewPassword = (email: string, password: string, path: string) =>
  signInByPassword(email, password).then(
    () => enter(path),
    () => enter('/sign-in'),
  );

/** Where `?next=` leads, if that is on this site. The fragment is passed on, since it may be a link's code. */
export function destination(next: string | null) {
  const { origin, hash } = window.location;
  const url = next?.startsWith('/') && URL.canParse(next, origin) ? new URL(next, origin) : null;
  if (url?.origin !== origin) return '/';
  url.hash ||= hash;
  return url.href;
}

import { maxBy } from 'es-toolkit';

/** The most specific link that contains the path, so a parent is not lit up together with its child. */
export function currentHref(links: readonly { href: string }[], pathname: string): string | undefined {
  const containing = links.filter(({ href }) => pathname === href || pathname.startsWith(`${href}/`));
  return maxBy(containing, ({ href }) => href.length)?.href;
}

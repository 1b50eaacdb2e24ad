import NextLink from 'next/link';
import type { ComponentProps } from 'react';

/** Every page is rendered on request, for its nonce, so a prefetch costs the server a render and saves nothing. */
export const Link = (props: Omit<ComponentProps<typeof NextLink>, 'prefetch'>) => (
  <NextLink {...props} prefetch={false} />
);

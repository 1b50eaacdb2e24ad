import { tenantPath } from '@/components/console/navigation';
import { useTenant } from '@/components/console/tenant';
import { ButtonLink } from '@/components/ui/button';
import { pushCommand } from './commands';

/** The way out of any empty state that a push would fill. */
export function useFirstPush() {
  const { slug } = useTenant();
  return {
    command: pushCommand(slug),
    action: <ButtonLink href={tenantPath(slug, '/connect')}>Set up the CLI</ButtonLink>,
  };
}

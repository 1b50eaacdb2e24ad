'use client';

import { useQuery } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import { api, client, smoothly } from '@/components/console/api';
import { useMe } from '@/components/console/session';
import { TokenTable } from '@/components/tokens/token-table';
import { Button } from '@/components/ui/button';
import { usePager } from '@/components/ui/pager';
import { Section } from '@/components/ui/section';
import { usePanel } from '@/components/ui/use-panel';
import { PersonalTokenPanel } from './personal-token-panel';

export function PersonalTokens() {
  const { deploymentRole, memberships } = useMe();
  const pager = usePager();
  const creation = usePanel('token');
  const unavailable = deploymentRole || memberships.length > 0 ? undefined : 'You belong to no tenant yet.';
  return (
    <Section
      title="Personal tokens"
      description="They act as you, from the CLI, a script or an MCP client."
      actions={
        <Button icon={Plus} unavailable={unavailable} onClick={creation.open}>
          Create token
        </Button>
      }
    >
      <TokenTable
        label="Personal tokens"
        namedBy="tenant"
        query={useQuery(api.account.tokens.queryOptions({ cursor: pager.cursor }, smoothly))}
        pager={pager}
        rotate={(input) => client.account.rotateToken.mutate(input)}
        revoke={(input) => client.account.revokeToken.mutate(input)}
        empty={{ title: 'No personal tokens', description: 'Create one to use the CLI as yourself.' }}
      />
      {creation.isOpen && !unavailable && <PersonalTokenPanel onClose={creation.close} />}
    </Section>
  );
}

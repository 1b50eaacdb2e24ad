'use client';

import { useQuery } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import { api, client, smoothly } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { Button } from '@/components/ui/button';
import { Link } from '@/components/ui/link';
import { PageHeader } from '@/components/ui/page-header';
import { usePager } from '@/components/ui/pager';
import { usePanel } from '@/components/ui/use-panel';
import { AgentTokenPanel } from './agent-token-panel';
import type { Token } from './token';
import { TokenTable } from './token-table';

const unlessAgent = ({ identity }: Token) =>
  identity.kind === 'person' ? 'Only the person it acts as can rotate it, from their account.' : undefined;

export function TenantTokens() {
  const { slug: tenant, unless } = useTenant();
  const pager = usePager();
  const creation = usePanel('create');
  const query = useQuery(api.tokens.list.queryOptions({ tenant, cursor: pager.cursor }, smoothly));
  const unavailable = unless('tenant:manage');

  return (
    <>
      <PageHeader
        title="Tokens"
        description={
          <>
            Every token that reaches this tenant. People make their own on their{' '}
            <Link href="/account" className="link">
              account page
            </Link>
            .
          </>
        }
        actions={
          <Button variant="primary" icon={Plus} unavailable={unavailable} onClick={creation.open}>
            Create token
          </Button>
        }
      />
      <TokenTable
        query={query}
        pager={pager}
        rotate={(input) => client.tokens.rotate.mutate({ tenant, ...input })}
        revoke={(input) => client.tokens.revoke.mutate({ tenant, ...input })}
        unavailable={unavailable}
        unlessRotatable={unlessAgent}
        empty={{
          title: 'No tokens yet',
          description: 'An agent, a CI job or the CLI needs a token to push and search.',
          action: (
            <Button unavailable={unavailable} onClick={creation.open}>
              Create the first token
            </Button>
          ),
        }}
      />
      {creation.isOpen && !unavailable && <AgentTokenPanel onClose={creation.close} />}
    </>
  );
}

'use client';

import {
  cliCommand,
  downloadCommand,
  environmentCommand,
  pushCommand,
  searchCommand,
} from '@/components/connect/commands';
import { useMe } from '@/components/console/session';
import { formatDateTime } from '@/components/ui/format';
import { Section } from '@/components/ui/section';
import { ShownOncePanel } from '@/components/ui/shown-once-panel';
import { Snippet } from '@/components/ui/snippet';
import type { IssuedToken } from './token';

/** A command that this token's scopes allow, if the CLI has one. */
function firstCommand({ tenantId, scopes, repos }: IssuedToken) {
  if (tenantId === null) return cliCommand('tenant', 'list');
  if (scopes.includes('kb:write')) return pushCommand(tenantId, repos?.[0]);
  if (scopes.includes('kb:read')) return searchCommand(tenantId);
  return scopes.includes('admin') ? cliCommand('token', 'list') : undefined;
}

export function IssuedTokenPanel({ token, onClose }: { token: IssuedToken; onClose: () => void }) {
  const { serverUrl } = useMe();
  const command = firstCommand(token);
  const expiry = token.expiresAt ? `expires on ${formatDateTime(token.expiresAt)}` : 'never expires';
  return (
    <ShownOncePanel
      title="Your new token"
      description={`It acts as ${token.identity.name} and ${expiry}.`}
      noun="token"
      secret={token.token}
      onClose={onClose}
    >
      <Section title="Use it" description="The CLI is one file, and needs Node 26 or later.">
        <Snippet title="Set the environment" code={environmentCommand(serverUrl, token.token)} command />
        {command && (
          <>
            <Snippet title="Get the CLI" code={downloadCommand(serverUrl)} command />
            <Snippet title="Try it" code={command} command />
          </>
        )}
      </Section>
    </ShownOncePanel>
  );
}

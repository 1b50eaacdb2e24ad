'use client';

import { useQuery } from '@tanstack/react-query';
import { api, client } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { ActionDialog } from '@/components/ui/action-dialog';
import { formatMemories } from '@/components/ui/format';
import { QueryState } from '@/components/ui/query-state';
import { type Memory, type SessionKey, type Summary, useSummaryOf } from './memory';

const ONLY_COPY = 'Agents can no longer recall it, and a restore to the latest point does not bring it back.';

export function DeleteRecordDialog({ record, onClose }: { record: Memory | Summary; onClose: () => void }) {
  const { slug: tenant } = useTenant();
  const [noun, text] = 'prompt' in record ? ['memory', record.prompt] : ['summary', record.title];
  return (
    <ActionDialog
      title={`Delete this ${noun}?`}
      confirmLabel={`Delete ${noun}`}
      action={() => client.memories.remove.mutate({ tenant, id: record.id, scope: record.scope })}
      done={`Deleted the ${noun}`}
      onClose={onClose}
    >
      <blockquote className="line-clamp-3 border-l-2 pl-3 text-ink">{text}</blockquote>
      <p>{ONLY_COPY}</p>
    </ActionDialog>
  );
}

interface DeleteSessionDialogProps {
  session: SessionKey;
  onClose: () => void;
  onDone?: () => void;
}

export function DeleteSessionDialog({
  session: { sessionId, scope },
  onClose,
  onDone,
}: DeleteSessionDialogProps) {
  const { slug: tenant } = useTenant();
  const contents = useQuery(api.memories.ofSession.queryOptions({ tenant, sessionId, scope, limit: 1 }));
  const summary = useSummaryOf({ sessionId, scope });
  return (
    <ActionDialog
      title={`Delete the session ${sessionId}?`}
      confirmLabel="Delete session"
      requireTyped={sessionId}
      action={() => client.memories.purgeSession.mutate({ tenant, sessionId, scope }).then(onDone)}
      done="Session deleted"
      onClose={onClose}
    >
      <QueryState query={contents}>
        {({ total, memories }) => (
          <p>
            This deletes its <strong>{formatMemories(total)}</strong>
            {summary.data ? summary.data.total > 0 && ' and its summary' : ' and any summary'}
            {memories[0]?.visibility === 'team' && ', for the whole team, whoever wrote them'}.
          </p>
        )}
      </QueryState>
      <p>{ONLY_COPY}</p>
    </ActionDialog>
  );
}

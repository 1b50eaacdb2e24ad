'use client';

import { Ban, Check, Play, X } from 'lucide-react';
import { useState } from 'react';
import { client } from '@/components/console/api';
import { useUnlessOperator } from '@/components/console/session';
import { ActionDialog } from '@/components/ui/action-dialog';
import { Button } from '@/components/ui/button';
import { TextAreaField } from '@/components/ui/fields';
import { type Review, titleOf } from './parser';

const REFUSALS = {
  reject: {
    label: 'Reject',
    done: 'rejected',
    effect: 'It will not run. The tenant can submit another version.',
  },
  revoke: {
    label: 'Revoke',
    done: 'revoked',
    effect:
      'It stops at once, even in a push that is under way. Its files stay, and you can then remove them or ask for a re-sync.',
  },
};

interface DialogProps {
  parser: Review;
  onClose: () => void;
}

function RefusalDialog({ parser, kind, onClose }: DialogProps & { kind: keyof typeof REFUSALS }) {
  const [reason, setReason] = useState('');
  const { label, done, effect } = REFUSALS[kind];
  return (
    <ActionDialog
      title={`${label} ${titleOf(parser)}?`}
      confirmLabel={label}
      action={() => client.parsers[kind].mutate({ id: parser.id, reason })}
      done={`${titleOf(parser)} ${done}`}
      onClose={onClose}
    >
      <p>{effect}</p>

      <TextAreaField
        name="reason"
        label="Reason"
        hint="The tenant sees it."
        required
        rows={3}
        value={reason}
        onChange={setReason}
      />
    </ActionDialog>
  );
}

function ApprovalDialog({ parser, onClose }: DialogProps) {
  const { id, digest, tenantId, patterns } = parser;
  return (
    <ActionDialog
      title={`Approve ${titleOf(parser)}?`}
      confirmLabel="Approve"
      variant="primary"
      action={() => client.parsers.approve.mutate({ id, digest })}
      done={`${titleOf(parser)} approved`}
      onClose={onClose}
    >
      <p>
        These exact bytes will run in the sandbox for <strong>{tenantId}</strong> alone, in place of any
        earlier version, on files that name it
        {patterns.length > 0 && (
          <>
            {' '}
            or match <strong>{patterns.join(', ')}</strong>
          </>
        )}
        .
      </p>
    </ActionDialog>
  );
}

function unlessApprovable({ fault, needsAnotherOperator }: Review) {
  if (fault) return `It cannot run: ${fault}.`;
  return needsAnotherOperator
    ? 'You or your agent submitted it, so another operator has to approve it.'
    : undefined;
}

export function Decisions({ parser }: { parser: Review }) {
  const unavailable = useUnlessOperator();
  const [open, setOpen] = useState<'approve' | 'resume' | keyof typeof REFUSALS>();
  const dialog = { parser, onClose: () => setOpen(undefined) };

  return (
    <>
      {parser.status === 'pending' && (
        <>
          <Button icon={X} unavailable={unavailable} onClick={() => setOpen('reject')}>
            Reject
          </Button>
          <Button
            variant="primary"
            icon={Check}
            unavailable={unavailable ?? unlessApprovable(parser)}
            onClick={() => setOpen('approve')}
          >
            Approve
          </Button>
        </>
      )}
      {parser.pauses.length > 0 && (
        <Button icon={Play} unavailable={unavailable} onClick={() => setOpen('resume')}>
          Resume
        </Button>
      )}
      {parser.status === 'approved' && (
        <Button icon={Ban} unavailable={unavailable} onClick={() => setOpen('revoke')}>
          Revoke
        </Button>
      )}
      {open === 'approve' && <ApprovalDialog {...dialog} />}
      {(open === 'reject' || open === 'revoke') && <RefusalDialog {...dialog} kind={open} />}
      {open === 'resume' && (
        <ActionDialog
          title={`Resume ${titleOf(parser)}?`}
          confirmLabel="Resume"
          variant="primary"
          action={() => client.parsers.resume.mutate({ id: parser.id })}
          done={`${titleOf(parser)} resumed`}
          onClose={dialog.onClose}
        >
          It runs again on the next push, and is paused again if it keeps failing.
        </ActionDialog>
      )}
    </>
  );
}

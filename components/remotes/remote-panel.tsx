'use client';

import { useMutation } from '@tanstack/react-query';
import { api } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { PasswordField, SelectField, TextField } from '@/components/ui/fields';
import { ShownOncePanel } from '@/components/ui/shown-once-panel';
import { SidePanelForm } from '@/components/ui/side-panel-form';
import { Snippet } from '@/components/ui/snippet';
import { useFields } from '@/components/ui/use-fields';
import { describeSchedule } from './remote';

const SCHEDULES = [5, 15, 60, 6 * 60, 24 * 60, null].map((minutes) => ({
  value: String(minutes ?? ''),
  label: describeSchedule(minutes),
}));

export function RemotePanel({ allowedHosts, onClose }: { allowedHosts: string[]; onClose: () => void }) {
  const { slug: tenant } = useTenant();
  const { values, bind } = useFields({
    url: '',
    branch: 'main',
    repoSlug: '',
    everyMinutes: '60',
    username: '',
    password: '',
  });
  const create = useMutation(api.remotes.create.mutationOptions({ gcTime: 0 }));

  const submit = () =>
    create.mutate({
      tenant,
      url: values.url.trim(),
      branch: values.branch.trim(),
      repoSlug: values.repoSlug.trim(),
      everyMinutes: values.everyMinutes ? Number(values.everyMinutes) : null,
      username: values.username.trim() || undefined,
      password: values.password || undefined,
    });

  if (create.data) {
    return (
      <ShownOncePanel
        title="Remote added"
        description={create.data.repoSlug}
        noun="webhook secret"
        secret={create.data.webhookSecret}
        onClose={onClose}
      >
        <Snippet wrap title="Webhook URL" code={create.data.webhookUrl} />
        <p className="text-muted">
          To pull on every push, add a webhook with this URL and secret at GitHub, GitLab, Gitea or Bitbucket.
          The schedule and “Pull now” work without one.
        </p>
      </ShownOncePanel>
    );
  }
  return (
    <SidePanelForm
      title="Add a remote"
      description="The first pull starts at once. Its files become team content."
      submitLabel="Add remote"
      pending={create.isPending}
      error={create.error}
      onClose={onClose}
      onSubmit={submit}
    >
      <TextField
        label="URL"
        hint={`HTTPS, on an allowed host: ${allowedHosts.join(', ')}.`}
        placeholder={`https://${allowedHosts[0]}/acme/api.git`}
        mono
        required
        {...bind('url')}
      />
      <TextField label="Branch" mono required {...bind('branch')} />
      <TextField
        label="Repo"
        hint="Its name here. If the repo exists, its files are replaced by the branch's."
        placeholder="acme/api"
        mono
        required
        {...bind('repoSlug')}
      />
      <SelectField label="Schedule" options={SCHEDULES} {...bind('everyMinutes')} />
      <PasswordField
        label="Access token"
        hint="For a private repository. It needs read access only, and is stored encrypted."
        autoComplete="off"
        {...bind('password')}
      />
      <TextField
        label="User name"
        hint="Only if the host wants a particular one with the token."
        placeholder="git"
        mono
        {...bind('username')}
      />
    </SidePanelForm>
  );
}

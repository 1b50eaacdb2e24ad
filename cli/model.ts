import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option, type OptionValues } from 'commander';
import { secretSetting } from '@/server/core/secret-setting';
import type { Outputs } from '@/server/routers/root';
import { clientCommand, connect } from './client';
import { inert, progressBar, report } from './output';

const POLL_MS = 500;

function show(options: OptionValues, status: Outputs['embedding']['status']) {
  const { active, next } = status;
  const change =
    next &&
    `Changing to ${next.model} (${next.provider}): ${next.done} of ${next.total} chunks. ${next.error ?? ''}`;
  report(options, status, () =>
    [`Embedding with ${active.model} (${active.provider}).`, ...(change ? [change] : [])].map(inert),
  );
}

export function addModelCommands(program: Command) {
  const command = program
    .command('model')
    .description("show or change the embedding model, with an operator's token");

  clientCommand(command, 'show', 'show the model, and how far a change has come').action(async (options) =>
    show(options, await connect(options).embedding.status.query()),
  );

  clientCommand(
    command,
    'change <model>',
    'embed everything with another model in the background, then switch to it',
  )
    .addOption(
      new Option('--provider <name>', 'who runs it').choices(['local', 'ollama', 'openai']).default('local'),
    )
    .option('--embed-url <url>', "the provider's address; its key is read from BULKHEAD_EMBED_KEY")
    .option('--no-wait', 'return at once')
    .action(async (model: string, options) => {
      const { embedding } = connect(options);
      const key = secretSetting(process.env, 'BULKHEAD_EMBED_KEY');
      let status = await embedding.change.mutate({
        provider: options.provider,
        model,
        url: options.embedUrl,
        key,
      });
      const bar = progressBar('Embedding', 'chunks');
      for (; options.wait && status.next && !status.next.error; status = await embedding.status.query()) {
        bar.update(status.next.done, status.next.total);
        await sleep(POLL_MS);
      }
      bar.stop();
      show(options, status);
      if (status.next?.error) process.exitCode = 1;
    });

  clientCommand(command, 'cancel', 'stop a change, and keep the present model').action(async (options) =>
    show(options, await connect(options).embedding.cancel.mutate()),
  );
}

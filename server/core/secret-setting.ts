import { readFileSync } from 'node:fs';
import { messageOf, StartupError } from './errors';

export type Environment = Record<string, string | undefined>;

/** A setting's value, or the content of the file that its `_FILE` form names. */
export function secretSetting(environment: Environment, name: string): string | undefined {
  const file = environment[`${name}_FILE`];
  if (!file) return environment[name] || undefined;
  if (environment[name]) throw new StartupError(`Set ${name} or ${name}_FILE, not both.`);
  try {
    return readFileSync(file, 'utf8').trim();
  } catch (error) {
    throw new StartupError(`${name}_FILE cannot be read: ${messageOf(error)}`);
  }
}

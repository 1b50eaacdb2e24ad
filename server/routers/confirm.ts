import { badField } from '@/server/core/errors';

/** A destructive call names its target twice, so that the server checks what the console had typed. */
export function requireTyped(typed: string, target: string) {
  if (typed !== target) throw badField('confirm', `confirm: must be ${JSON.stringify(target)}, exactly`);
}

'use client';

import { Button, type ButtonProps } from './button';
import { useAction } from './use-action';

interface ActionButtonProps extends Omit<ButtonProps, 'onClick' | 'loading'> {
  action: () => Promise<unknown>;
  /** The toast that follows success. */
  done: string;
}

/** Runs one change that needs no confirmation. */
export function ActionButton({ action, done, ...button }: ActionButtonProps) {
  const { run, isPending } = useAction();
  return <Button {...button} loading={isPending} onClick={() => run(action, done)} />;
}

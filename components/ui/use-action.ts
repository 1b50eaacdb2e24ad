import { useMutation } from '@tanstack/react-query';
import { toast } from 'sonner';

/** Runs changes that have no form to fail in, and tells the outcome in a toast. */
export function useAction() {
  const { mutate, isPending } = useMutation({
    mutationFn: ({ action }: { action: () => Promise<unknown>; done: string }) => action(),
    onSuccess: (_, { done }) => void toast.success(done),
    onError: ({ message }) => void toast.error(message),
  });
  return { isPending, run: (action: () => Promise<unknown>, done: string) => mutate({ action, done }) };
}

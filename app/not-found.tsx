import { NotFound } from '@/components/console/dead-end';
import ConsoleLayout from './(console)/layout';

export default function NotFoundPage() {
  return (
    <ConsoleLayout>
      <NotFound />
    </ConsoleLayout>
  );
}

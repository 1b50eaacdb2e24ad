'use client';

import { ResetPassword } from '@/components/auth/reset-password';

export default function ResetPage() {
  return <ResetPassword />;
}

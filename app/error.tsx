'use client';

import { RotateCw } from 'lucide-react';
import { AuthCard } from '@/components/ui/auth-card';
import { Button } from '@/components/ui/button';

export default function ErrorPage() {
  return (
    <AuthCard
      title="This page stopped working"
      description="The console met an error. If the server has just been updated, reloading will fix it."
      footer={
        <a className="link" href="/">
          Go to the start page
        </a>
      }
    >
      <Button variant="primary" icon={RotateCw} onClick={() => window.location.reload()}>
        Reload
      </Button>
    </AuthCard>
  );
}

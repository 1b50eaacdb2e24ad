// What the recovery page and the server say to each other at `POST /api/recovery`.

export interface RecoveryRequest {
  code: string;
  action: 'status' | 'preview' | 'restore';
  backup?: string | undefined;
  skipGaps?: boolean | undefined;
  /** The word "restore", as typed. */
  confirm?: string | undefined;
}

export interface RecoveryStatus {
  cause: string;
  location: string;
  backups: { id: string; createdAt?: string; kind?: string; fault?: string }[];
  /** After `starting`, the endpoint is gone and `/readyz` answers 200. */
  state: 'waiting' | 'previewing' | 'restoring' | 'starting';
  progress?: { step: string; done: number; total: number };
  report?: {
    tenants: number;
    memories: number;
    chunks: number;
    backups: string[];
    journalEntries: number;
    gaps: string[];
  };
  error?: string;
}

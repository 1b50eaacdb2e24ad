ALTER TABLE "Scope" ADD COLUMN "epoch" INTEGER NOT NULL DEFAULT 0;

ALTER TABLE "Outbox" ADD COLUMN "segment" INTEGER;
ALTER TABLE "Outbox" ADD COLUMN "shippedAt" DATETIME;
CREATE INDEX "Outbox_stream_seq_idx" ON "Outbox" ("stream", "seq");
CREATE INDEX "Outbox_shippedAt_idx" ON "Outbox" ("shippedAt");

CREATE TABLE "Note" (
  "key" TEXT NOT NULL PRIMARY KEY,
  "value" TEXT NOT NULL,
  "expiresAt" DATETIME NOT NULL
);

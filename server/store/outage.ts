/** Prisma's names, for a database that is out of reach and for a transaction that timed out or met a deadlock. */
const PRISMA = /^(P1001|P1002|P1008|P1017|P2024|P2028|P2034|P2037)$/;
const ADAPTER = /^(DatabaseNotReachable|ConnectionClosed|SocketTimeout)$/;
const SQLITE = /^SQLITE_(FULL|IOERR|BUSY|READONLY|CANTOPEN|NOMEM)/;
/** Classes of SQLSTATE: connection, rollback, resources, shutdown or timeout, and system; then read-only and locks. */
const POSTGRES = /^((08|40|53|57|58)[0-9A-Z]{3}|25006|25P03|55P03)$/;
const NETWORK = /^(EPIPE|ECONNABORTED|EHOSTUNREACH|ENETUNREACH)$/;
/** The pg driver gives these no code. */
const DRIVER =
  /^(Connection terminated|timeout exceeded when trying to connect|timeout expired|No connection to PostgreSQL|Client (has encountered a connection error|was closed))/;

export class DatabaseOutage extends Error {}

/** Whether the database, and not the request, is at fault, so that the same request may work later. */
export function isDatabaseOutage(error: unknown): boolean {
  if (typeof error !== 'object' || error === null) return false;
  if (error instanceof DatabaseOutage) return true;
  const {
    code,
    originalCode = code,
    kind,
    message,
    meta,
    cause,
    clientVersion: isFromPrisma,
  } = Object(error);
  return (
    [PRISMA, SQLITE, POSTGRES].some((codes) => codes.test(originalCode)) ||
    (isFromPrisma !== undefined && NETWORK.test(code)) ||
    ADAPTER.test(kind) ||
    DRIVER.test(message) ||
    isDatabaseOutage(meta?.driverAdapterError ?? cause)
  );
}

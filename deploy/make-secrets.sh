#!/bin/sh
# Makes the secrets that are missing from secrets/, for Compose or Kubernetes. It never replaces one.
set -eu
folder="${1:-$(dirname "$0")/secrets}"

# Compose mounts each file as it is, and its readers are other users. So the folder is what keeps them private.
mkdir -p "$folder"
chmod 700 "$folder"
cd "$folder"
umask 022

for name in server-secret proxy-secret metrics-token database-password superuser-password; do
  [ -s "$name" ] || od -An -v -N32 -tx1 /dev/urandom | tr -d ' \n' >"$name"
done
[ -s database-url ] || printf 'postgresql://bulkhead:%s@postgres:5432/bulkhead' "$(cat database-password)" >database-url

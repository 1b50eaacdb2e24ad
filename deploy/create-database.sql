-- PostgreSQL's image runs this once, on an empty volume. Bulkhead owns its database and is no superuser.
\set password `cat /run/secrets/database-password`
CREATE ROLE bulkhead LOGIN PASSWORD :'password';
CREATE DATABASE bulkhead OWNER bulkhead;
REVOKE ALL ON DATABASE bulkhead FROM PUBLIC;

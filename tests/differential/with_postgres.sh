#!/bin/bash
# with_postgres.sh COMMAND...: runs a command with libpq pointed at a throwaway PostgreSQL.
# POSTGRES_BIN names the server's folder of programs. The default is Debian's newest.
set -euo pipefail

installed=(/usr/lib/postgresql/*/bin)
programs=${POSTGRES_BIN:-${installed[-1]}}
if [[ ! -x $programs/initdb ]]; then
    echo "There is no initdb in $programs. Install postgresql, or set POSTGRES_BIN." >&2
    exit 2
fi

folder=$(mktemp -d)
as_owner=()
if ((EUID == 0)); then
    # PostgreSQL refuses to run as root.
    chown nobody "$folder"
    as_owner=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi

server_tool() {
    (cd "$folder" && "${as_owner[@]}" "$programs/$1" --pgdata=data "${@:2}" >/dev/null)
}

clean_up() {
    if [[ -f $folder/data/postmaster.pid ]]; then
        server_tool pg_ctl --mode=immediate stop
    fi
    rm -rf "$folder"
}
trap clean_up EXIT

unset "${!PG@}"
server_tool initdb --no-sync --auth=trust --username=postgres --encoding=UTF8 --locale=C
cat >>"$folder/data/postgresql.conf" <<END
listen_addresses = ''
unix_socket_directories = '$folder'
fsync = off
full_page_writes = off
log_min_messages = fatal
END
export PGPORT=5432
server_tool pg_ctl --log=log --wait start || {
    cat "$folder/log" >&2
    exit 2
}

PGHOST=$folder PGUSER=postgres PGDATABASE=postgres "$@"

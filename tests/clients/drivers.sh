#!/usr/bin/env bash
# `execlab serve` with Debian's Python drivers, which only Debian's own Python can import.
set -euo pipefail
# shellcheck source=tests/support/server.sh
source "$(dirname "$0")/../support/server.sh"

start_server "$1"
timeout 120 /usr/bin/python3 "$(dirname "$0")/drivers.py"
stop_server

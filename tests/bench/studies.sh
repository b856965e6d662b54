#!/usr/bin/env bash
# The built-in studies run, and count what their threads report.
set -euo pipefail
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

# figures_of PATTERN VARIANT METRIC: as figures, for the experiments whose names match.
figures_of() {
  awk -F, -v pattern="$1" '$2 ~ pattern' results.csv >matching.csv
  mv matching.csv results.csv
  figures "${@:2}"
}

sweep partitions --sizes 0,20 --variants pg13,pg14,best -v rows=200
expect 'study,experiment,variant,n,metric,value,low,high' head -n 1 results.csv
expect '2 41' figures pg13 locks_acquired
expect '2 22' figures pg14 locks_acquired
expect '2 3' figures best locks_acquired
sweep partitions --all --sizes 3 --variants best -v rows=30 --clients 2
expect '3 3 3 3 3 3' figures_of '-(range|hash)$' best locks_acquired

sweep upsert/depth --sizes 1,3
expect '16 32' figures catalog ancestor_probes
expect '0 0' figures parent_link ancestor_probes
sweep upsert --all --sizes 2 --variants cached_list

sweep truncate-fk/cascade-chain --sizes 10 --variants range,range-new-only,probe
expect 9 figures range-new-only constraint_rows_read
expect 54 figures range constraint_rows_read
expect 9 figures probe constraint_rows_read
sweep truncate-fk/other-constraints --sizes 100 --variants probe
expect 1 figures probe constraint_rows_read
sweep truncate-fk --all --sizes 2 --variants probe -v tables=2

sweep drop-tables/batches --sizes 100 --variants per_relation,bsearch --set shared_buffers=800kB
expect 100 figures per_relation buffer_headers_scanned
expect 1 figures bsearch buffer_headers_scanned
sweep drop-tables/table-size --sizes 1,300 -v n=2
expect '128 128' figures threshold buffer_headers_scanned
expect '1 300' figures own_pages buffer_headers_scanned
sweep drop-tables --all --sizes 2 --variants own_pages -v n=2

sweep sync-queue --all --sizes 2 --variants scan_flag
expect '' ls temporary

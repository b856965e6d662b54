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

# The estimate for one more partition is within 15% of what PostgreSQL 13, 14 and 18 take.
sweep partitions --sizes 70,100 --variants pg13,pg14,pg18 -v rows=100
for real in pg13=32815 pg14=3421 pg18=2040; do
  figures "${real%=*}" pg_instructions |
    awk -v real="${real#*=}" '{ ratio = ($2 - $1) / 30 / real } END { exit ratio < 0.87 || ratio > 1.15 }' ||
    fail "the estimate for $real is $(figures "${real%=*}" pg_instructions)"
done

# Locks are all that this ladder's estimate grows by, so its figures are the same on every machine.
mkdir ladder
cp "$(dirname "$bench")"/../share/execlab/studies/partitions/{range.setup,select.run}.sql ladder
printf '%s\n' '[study]' 'ladder = yes' 'show = pg_instructions' 'sizes = 1, 5' 'variable = rows=10' \
  'set = plan_cache_mode=force_generic_plan' 'setup = range.setup.sql' 'run = select.run.sql' \
  '[experiment select]' '[variant all]' 'set = execlab.plan_locking=all' '[variant other]' \
  '[variant few]' 'base = all' 'thread_gain = 9.9x' 'set = execlab.plan_locking=after_pruning' \
  >ladder/study.ini
"$bench" ladder --quick --rounds 1 2>errors | tr -s ' \n' ' ' >table
contains table 'Estimated PostgreSQL instructions' ' 1705 - - other' ' 0 flat 9.9x' 'for few, on all' \
  'That is an estimate'

sweep shapes/join --sizes 4,20 --variants pg18,late-start,best,first-visit -v rows=200
expect '11 43' figures pg18 locks_acquired
expect '8 24' figures late-start locks_acquired
expect '6 6' figures best locks_acquired
expect '5 5' figures first-visit locks_acquired
sweep shapes --all --sizes 3 --variants best -v rows=30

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

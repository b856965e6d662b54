# Changes: executor/write/row_writer.c
# Area: routing
# Written: blind
# Caught by: --statement move --command touch-row:items --depth plain
# A row that moves to another partition is deleted like any other. An UPDATE or DELETE that waited
# for it finds it gone and skips it, with no serialization failure, and its change is lost.
/^static RowOutcome move_row/,/^}/ s/change->row, true)/change->row, false)/

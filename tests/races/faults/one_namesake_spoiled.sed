# Changes: planner/plan/range_table.c
# Area: validity checks
# Written: blind
# Caught by: --statement claim --command reload:events_2 --depth plain
# DDL on a leaf spoils only its first entry in the range table. In a cached self-join the other
# entry keeps the old file and indexes.
/^bool range_table_survives_change/,/^}/ s/entry->is_planned = false;/& break;/

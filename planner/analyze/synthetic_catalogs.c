/*
 * synthetic_catalogs.c: in PostgreSQL, system_views.sql. The definitions name tables with their
 * schema, so that no table of the user's can stand in. The numbers are PostgreSQL's fixed OIDs.
 */
#include "planner/analyze/synthetic_catalogs.h"

#include "planner/analyze/clauses.h"
#include "planner/analyze/view_expansion.h"

typedef struct ComputedColumn {
    const char *name;
    const char *expression; /* It calls the catalog's row `this`. */
} ComputedColumn;

static const ComputedColumn CLASS_COLUMNS[] = {
    {"relam", "CASE relkind WHEN 'r' THEN 2 WHEN 'i' THEN 403 WHEN 'I' THEN 403 ELSE 0 END::oid"},
    {"relacl", "execlab_acl(oid, relowner, 0, relkind)"},
    {"relchecks", "(SELECT count(*)::int2 FROM pg_catalog.pg_constraint"
                  " WHERE conrelid = this.oid AND contype = 'c')"},
    {"relhasindex", "EXISTS (SELECT FROM pg_catalog.pg_index WHERE indrelid = this.oid)"},
    {"relhasrules", "relkind = 'v'"},
    {"relhassubclass", "EXISTS (SELECT FROM pg_catalog.pg_inherits WHERE inhparent = this.oid)"},
    /* PostgreSQL enforces foreign keys by triggers, so psql looks for keys only if this holds. */
    {"relhastriggers",
     "EXISTS (SELECT FROM pg_catalog.pg_trigger WHERE tgrelid = this.oid)"
     " OR EXISTS (SELECT FROM pg_catalog.pg_constraint"
     "            WHERE conrelid = this.oid AND contype = 'f')"
     " OR EXISTS (SELECT FROM pg_catalog.pg_constraint WHERE confrelid = this.oid)"},
    {"reloptions", "nullif(array_remove(ARRAY['fillfactor=' || nullif(relfillfactor, 0)], NULL)"
                   " || (SELECT array_remove(ARRAY["
                   "       CASE WHEN viewbarrier THEN 'security_barrier=true' END,"
                   "       CASE WHEN viewinvoker THEN 'security_invoker=true' END,"
                   "       CASE viewcheckoption WHEN 'l' THEN 'check_option=local'"
                   "                            WHEN 'c' THEN 'check_option=cascaded' END], NULL)"
                   "     FROM pg_catalog.pg_view_query WHERE viewrelid = this.oid), '{}')"},
    {"relreplident", "CASE WHEN relkind IN ('r', 'p') THEN 'd' ELSE 'n' END"},
    {"relrowsecurity", "false"},
    {"relforcerowsecurity", "false"},
    {"reloftype", "0::oid"},
    {"reltablespace", "0::oid"},
    {"reltoastrelid", "0::oid"},
    {"reltuples", "-1::float8"},
    {0},
};

static const char ATTRIBUTE_ROWS[] =
    "SELECT * FROM ONLY pg_catalog.pg_attribute UNION ALL"
    " SELECT indexrelid, c.*, false, false, '', NULL, NULL"
    " FROM pg_catalog.pg_index, execlab_index_columns(indexrelid) c";

static const ComputedColumn ATTRIBUTE_COLUMNS[] = {
    {"attacl", "execlab_acl(attrelid,"
               " (SELECT relowner FROM pg_catalog.pg_class WHERE oid = attrelid), attnum, 'r')"},
    {"atthasdef", "attdefault IS NOT NULL AND attidentity = ''"},
    {"attcollation",
     "coalesce((SELECT typcollation FROM pg_catalog.pg_type WHERE oid = atttypid), 0)"},
    {"attstorage", "(SELECT typstorage FROM pg_catalog.pg_type WHERE oid = atttypid)"},
    {"attcompression", "''"},
    {"attgenerated", "''"},
    {"attstattarget", "NULL::int2"},
    {0},
};

static const ComputedColumn INDEX_COLUMNS[] = {
    {"indnkeyatts", "cardinality(indkey)::int2"},
    {"indnatts", "(cardinality(indkey) + coalesce(cardinality(indinclude), 0))::int2"},
    {"indimmediate", "true"},
    {"indisclustered", "false"},
    {"indisreplident", "false"},
    {"indnullsnotdistinct", "false"},
    {0},
};

static const ComputedColumn CONSTRAINT_COLUMNS[] = {
    {"coninhcount", "(conparentid <> 0)::int::int2"},
    {"connoinherit", "contype IN ('p', 'u', 'f') AND conparentid = 0"},
    {"condeferrable", "false"},
    {"condeferred", "false"},
    {0},
};

static const ComputedColumn INHERITS_COLUMNS[] = {{"inhseqno", "1"}, {0}};
static const ComputedColumn TRIGGER_COLUMNS[] = {{"tgisinternal", "false"}, {0}};
static const ComputedColumn NAMESPACE_COLUMNS[] = {
    {"nspacl", "execlab_acl(oid, nspowner, 0, 'n')"},
    {0},
};

/* Beside the stored rows, a sequence depends on the column that owns it. */
static const char DEPEND_ROWS[] =
    "SELECT d.*, CASE WHEN c.oid IS NULL THEN 1259 ELSE 2606 END::oid AS classid,"
    "  1259::oid AS refclassid, 'n' AS deptype"
    " FROM ONLY pg_catalog.pg_depend d LEFT JOIN pg_catalog.pg_constraint c ON c.oid = objid"
    " UNION ALL SELECT seqrelid, 0::int2, seqtable, seqcolumn, 1259::oid, 1259::oid,"
    "  CASE WHEN seqisidentity THEN 'i' ELSE 'a' END"
    " FROM pg_catalog.pg_sequence WHERE seqtable <> 0";

static const char TYPE_ROWS[] =
    "SELECT * FROM execlab_built_in_types() UNION ALL"
    " SELECT oid, typname, typnamespace, typowner, 4::int2, 'e', 0::oid, typarray, 'p', 0::oid"
    " FROM pg_catalog.pg_enum_type UNION ALL"
    " SELECT typarray, '_' || typname, typnamespace, typowner, -1::int2, 'b', oid, 0::oid, 'x',"
    " 0::oid FROM pg_catalog.pg_enum_type";

static const ComputedColumn TYPE_COLUMNS[] = {
    {"typacl", "NULL::text[]"},
    {"typbasetype", "0::oid"},
    {"typdelim", "','::\"char\""},
    {"typrelid", "0::oid"},
    {0},
};

static const SyntheticCatalog CATALOGS[] = {
    {"pg_class", .is_stored = true, .columns = CLASS_COLUMNS},
    {"pg_attribute", ATTRIBUTE_ROWS, .is_stored = true, .columns = ATTRIBUTE_COLUMNS},
    {"pg_index", .is_stored = true, .columns = INDEX_COLUMNS},
    {"pg_inherits", .is_stored = true, .columns = INHERITS_COLUMNS},
    {"pg_constraint", .is_stored = true, .columns = CONSTRAINT_COLUMNS},
    {"pg_trigger", .is_stored = true, .columns = TRIGGER_COLUMNS},
    {"pg_namespace", .is_stored = true, .columns = NAMESPACE_COLUMNS},
    {"pg_depend", DEPEND_ROWS, .is_stored = true},

    {"pg_type", TYPE_ROWS, .columns = TYPE_COLUMNS},
    {"pg_attrdef", .rows = "SELECT attrelid AS adrelid, attnum AS adnum, attdefault AS adbin"
                           " FROM ONLY pg_catalog.pg_attribute WHERE atthasdef"},
    {"pg_roles",
     .rows = "SELECT *, rolsuper AS rolcreatedb, rolsuper AS rolreplication,"
             " rolsuper AS rolbypassrls, -1 AS rolconnlimit, NULL::timestamptz AS rolvaliduntil"
             " FROM pg_catalog.pg_authid"},
    {"pg_tables", .rows = "SELECT nspname AS schemaname, relname AS tablename,"
                          " pg_get_userbyid(relowner) AS tableowner FROM pg_catalog.pg_class"
                          " JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace"
                          " WHERE relkind IN ('r', 'p')"},
    {"pg_views",
     .rows = "SELECT nspname AS schemaname, relname AS viewname,"
             " pg_get_userbyid(relowner) AS viewowner, pg_get_viewdef(c.oid) AS definition"
             " FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace"
             " WHERE relkind = 'v'"},
    {"pg_indexes", .rows =
                       "SELECT nspname AS schemaname, t.relname AS tablename,"
                       " i.relname AS indexname, pg_get_indexdef(indexrelid) AS indexdef"
                       " FROM pg_catalog.pg_index JOIN pg_catalog.pg_class i ON i.oid = indexrelid"
                       " JOIN pg_catalog.pg_class t ON t.oid = indrelid"
                       " JOIN pg_catalog.pg_namespace n ON n.oid = t.relnamespace"},
    {"pg_stat_activity",
     .rows = "SELECT 5::oid AS datid, current_database() AS datname, pid, usesysid,"
             " pg_get_userbyid(usesysid) AS usename, application_name, NULL AS client_addr,"
             " backend_start, xact_start, query_start, wait_event_type,"
             " CASE wait_event_type WHEN 'Client' THEN 'ClientRead' WHEN 'Lock' THEN"
             "  (SELECT min(locktype) FROM pg_catalog.pg_locks WHERE pid = a.pid AND NOT granted)"
             " END AS wait_event, state, query, 'client backend' AS backend_type"
             " FROM execlab_activity() a"},

    /* There is one of each of these, or a fixed few. */
    {"pg_database", .rows =
                        "SELECT 5::oid AS oid, current_database() AS datname, 10::oid AS datdba,"
                        " 6 AS encoding, 'c' AS datlocprovider, false AS datistemplate,"
                        " true AS datallowconn, 1663::oid AS dattablespace, 'C' AS datcollate,"
                        " 'C' AS datctype, NULL AS daticulocale, NULL::text[] AS datacl"},
    {"pg_tablespace",
     .rows = "SELECT 1663::oid AS oid, 'pg_default' AS spcname, 10::oid AS spcowner"},
    {"pg_am", .rows = "SELECT * FROM (VALUES (2::oid, 'heap', 't'), (403, 'btree', 'i'))"
                      " a (oid, amname, amtype)"},
    {"pg_collation", .rows =
                         "SELECT * FROM (VALUES (100::oid, 'default'), (950, 'C'), (951, 'POSIX'))"
                         " c (oid, collname)"},

    /* No command makes any of these. */
    {"pg_policy",
     .rows = "SELECT 0::oid AS oid, '' AS polname, 0::oid AS polrelid, '' AS polcmd,"
             " true AS polpermissive, '{}'::oid[] AS polroles, NULL::pg_node_tree AS polqual,"
             " NULL::pg_node_tree AS polwithcheck WHERE false"},
    {"pg_publication",
     .rows = "SELECT 0::oid AS oid, '' AS pubname, true AS puballtables WHERE false"},
    {"pg_publication_namespace",
     .rows = "SELECT 0::oid AS oid, 0::oid AS pnpubid, 0::oid AS pnnspid WHERE false"},
    {"pg_publication_rel",
     .rows = "SELECT 0::oid AS oid, 0::oid AS prpubid, 0::oid AS prrelid,"
             " NULL::pg_node_tree AS prqual, '{}'::int2[] AS prattrs WHERE false"},
    {"pg_rewrite", .rows = "SELECT 0::oid AS oid, '' AS rulename, 0::oid AS ev_class,"
                           " '' AS ev_enabled WHERE false"},
    {"pg_statistic_ext", .rows =
                             "SELECT 0::oid AS oid, 0::oid AS stxrelid, '' AS stxname,"
                             " 0::oid AS stxnamespace, 0 AS stxstattarget, '{}'::text[] AS stxkind"
                             " WHERE false"},

    /* These are refused. */
    {.name = "pg_cast"},
    {.name = "pg_extension"},
    {.name = "pg_opclass"},
    {.name = "pg_operator"},
    {.name = "pg_proc"},
    {.name = "pg_range"},
    {.name = "pg_stat_all_tables"},
    {.name = "pg_stat_user_indexes"},
    {.name = "pg_stat_user_tables"},
    {.name = "pg_stats"},
};

const SyntheticCatalog *synthetic_catalog_find(const char *name)
{
    for (int i = 0; i < ARRAY_LENGTH(CATALOGS); i++) {
        if (strcmp(CATALOGS[i].name, name) == 0) {
            return &CATALOGS[i];
        }
    }
    return NULL;
}

static const PgQuery__SelectStmt *parse_definition(Analyzer *analyzer, const char *sql)
{
    List statements = parse_sql(analyzer->backend, analyzer->scratch, sql);
    const ParsedStatement *only = statements.items[0];
    parse_refuse_unsupported(analyzer->backend, only->tree);
    return only->tree->select_stmt;
}

Source *synthetic_catalog_rows(Analyzer *analyzer, const PgQuery__RangeVar *name)
{
    const SyntheticCatalog *catalog = synthetic_catalog_find(name->relname);
    if (catalog == NULL || !node_schema_is_built_in(name->schemaname) ||
        (catalog->is_stored && (catalog->rows == NULL || !name->inh))) {
        return NULL;
    }
    if (catalog->rows == NULL) {
        error_unsupported(analyzer->backend, "the catalog %s", catalog->name);
    }
    const PgQuery__SelectStmt *select = parse_definition(analyzer, catalog->rows);
    ViewExpansion *enclosing = view_expansion_switch(analyzer, NULL);
    Scope *inner = analyze_query(analyzer, NULL, select);
    view_expansion_switch(analyzer, enclosing);
    return analyze_as_source(inner, analyze_alias_of(name));
}

static const ComputedColumn *find_column(const ScopeItem *item, const char *name)
{
    const ComputedColumn *column = item->catalog == NULL ? NULL : item->catalog->columns;
    for (; column != NULL && column->name != NULL; column++) {
        if (strcmp(column->name, name) == 0) {
            return column;
        }
    }
    return NULL;
}

bool synthetic_column_exists(const ScopeItem *item, const char *name)
{
    return find_column(item, name) != NULL;
}

const Expression *synthetic_column_read(Scope *scope, Scope *owner, const ScopeItem *item,
                                        const char *name)
{
    /* Where an outer join finds no row, even a constant column must be NULL. */
    const char *sql =
        arena_format(scope->scratch, "SELECT CASE WHEN this.%s IS NOT NULL THEN %s END",
                     item->source->columns[0].name, find_column(item, name)->expression);
    const PgQuery__Node *tree =
        parse_definition(scope->analyzer, sql)->target_list[0]->res_target->val;

    /* The user's own names must not capture the definition's, so all are hidden meanwhile. */
    ScopeItem row = {.name = "this", .source = item->source, .columns = item->columns};
    row.catalog = item->catalog;
    List hidden = {0};
    for (Scope *level = scope; level != owner->outer; level = level->outer) {
        list_append(scope->scratch, &hidden,
                    arena_copy(scope->scratch, &level->items, sizeof(List)));
        level->items = (List){0};
    }
    list_append(scope->scratch, &owner->items, &row);

    ViewExpansion *enclosing = view_expansion_switch(scope->analyzer, NULL);
    const Expression *value = analyze_expression(scope, tree);
    view_expansion_switch(scope->analyzer, enclosing);

    Scope *level = scope;
    list_for_each (const List, items, &hidden) {
        level->items = *items;
        level = level->outer;
    }
    return value;
}

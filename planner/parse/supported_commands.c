/* supported_commands.c: the syntax honoured in statements other than queries. See supported.h. */
#include "planner/parse/supported.h"

#define MESSAGE(name) (&pg_query__##name##__descriptor)

static const SupportedMessage MESSAGES[] = {
    {MESSAGE(def_elem), "defnamespace defname arg DEFELEM_UNSPEC"},
    {MESSAGE(role_spec), "roletype rolename"},

    /* Tables and indexes. */
    {MESSAGE(create_stmt), "relation table_elts inh_relations partbound partspec options oncommit "
                           "tablespacename access_method if_not_exists"},
    {MESSAGE(create_table_as_stmt), "query into if_not_exists OBJECT_TABLE"},
    {MESSAGE(into_clause),
     "rel col_names access_method options on_commit table_space_name skip_data"},
    {MESSAGE(column_def), "colname type_name compression is_local coll_clause constraints"},
    {MESSAGE(table_like_clause), "relation options"},
    {MESSAGE(constraint),
     "conname raw_expr generated_when keys including options indexspace pktable fk_attrs pk_attrs "
     "fk_matchtype "
     "fk_upd_action fk_del_action fk_del_set_cols skip_validation initially_valid CONSTR_NULL "
     "CONSTR_NOTNULL "
     "CONSTR_DEFAULT CONSTR_IDENTITY CONSTR_CHECK CONSTR_PRIMARY CONSTR_UNIQUE CONSTR_FOREIGN "
     "CONSTR_ATTR_NOT_DEFERRABLE CONSTR_ATTR_IMMEDIATE"},
    {MESSAGE(partition_spec), "strategy part_params"},
    {MESSAGE(partition_elem), "name expr collation opclass"},
    {MESSAGE(partition_bound_spec),
     "strategy is_default modulus remainder listdatums lowerdatums upperdatums"},
    {MESSAGE(index_stmt), "idxname relation access_method index_params index_including_params "
                          "where_clause options table_space unique if_not_exists"},
    {MESSAGE(alter_table_stmt),
     "relation cmds missing_ok OBJECT_VIEW OBJECT_TABLE OBJECT_INDEX OBJECT_SEQUENCE"},
    {MESSAGE(alter_table_cmd),
     "name newowner def behavior missing_ok AT_AddColumn AT_DropColumn AT_ColumnDefault "
     "AT_SetNotNull AT_DropNotNull AT_AddIdentity AT_SetIdentity AT_DropIdentity AT_AddConstraint "
     "AT_DropConstraint AT_ValidateConstraint AT_AttachPartition AT_DetachPartition AT_ChangeOwner "
     "AT_SetRelOptions AT_ResetRelOptions AT_EnableTrig AT_EnableTrigUser AT_DisableTrig "
     "AT_DisableTrigUser AT_SetStatistics AT_SetOptions AT_SetStorage AT_ClusterOn "
     "AT_ReplicaIdentity AT_DetachPartitionFinalize AT_EnableTrigAll AT_DisableTrigAll "
     "AT_SetTableSpace AT_SetCompression"},
    {MESSAGE(replica_identity_stmt), "identity_type name"},
    {MESSAGE(partition_cmd), "name bound concurrent"},
    {MESSAGE(truncate_stmt), "relations restart_seqs behavior"},

    /* Other objects. */
    {MESSAGE(view_stmt), "view aliases query replace options with_check_option"},
    {MESSAGE(create_seq_stmt), "sequence options if_not_exists"},
    {MESSAGE(alter_seq_stmt), "sequence options missing_ok"},
    {MESSAGE(create_trig_stmt), "trigname relation funcname row timing events"},
    {MESSAGE(create_schema_stmt), "schemaname authrole schema_elts if_not_exists"},
    {MESSAGE(alter_owner_stmt), "object newowner OBJECT_SCHEMA OBJECT_TYPE"},
    {MESSAGE(create_enum_stmt), "type_name vals"},
    {MESSAGE(alter_enum_stmt),
     "type_name old_val new_val new_val_neighbor new_val_is_after skip_if_new_val_exists"},
    {MESSAGE(alter_object_schema_stmt),
     "relation newschema missing_ok OBJECT_VIEW OBJECT_TABLE OBJECT_SEQUENCE"},
    {MESSAGE(rename_stmt), "relation_type relation subname newname behavior missing_ok OBJECT_VIEW "
                           "OBJECT_TABLE OBJECT_INDEX "
                           "OBJECT_SEQUENCE OBJECT_COLUMN OBJECT_TABCONSTRAINT OBJECT_SCHEMA"},
    {MESSAGE(comment_stmt),
     "object comment OBJECT_VIEW OBJECT_TABLE OBJECT_INDEX OBJECT_SEQUENCE OBJECT_COLUMN "
     "OBJECT_TABCONSTRAINT OBJECT_TRIGGER OBJECT_SCHEMA"},
    {MESSAGE(drop_stmt),
     "objects behavior missing_ok OBJECT_VIEW OBJECT_TABLE OBJECT_INDEX OBJECT_SEQUENCE "
     "OBJECT_TRIGGER OBJECT_TYPE OBJECT_SCHEMA"},

    /* Roles and privileges. */
    {MESSAGE(create_role_stmt), "stmt_type role options"},
    {MESSAGE(alter_role_stmt), "role options action"},
    {MESSAGE(drop_role_stmt), "roles missing_ok"},
    {MESSAGE(drop_owned_stmt), "roles behavior"},
    {MESSAGE(grant_role_stmt), "granted_roles grantee_roles is_grant behavior"},
    {MESSAGE(grant_stmt), "is_grant objects privileges grantees behavior ACL_TARGET_OBJECT "
                          "ACL_TARGET_ALL_IN_SCHEMA OBJECT_TABLE OBJECT_SEQUENCE OBJECT_SCHEMA"},
    {MESSAGE(access_priv), "priv_name cols"},

    /* Maintenance. */
    {MESSAGE(vacuum_stmt), "options rels is_vacuumcmd"},
    {MESSAGE(vacuum_relation), "relation va_cols"},
    {MESSAGE(lock_stmt), "relations mode nowait"},
    {MESSAGE(check_point_stmt), ""},

    /* What the connection runs by itself. COPY refuses files and programs with its own hint. */
    {MESSAGE(copy_stmt), "relation query attlist is_from is_program filename options"},
    {MESSAGE(explain_stmt), "query options"},
    {MESSAGE(variable_set_stmt), "kind name args is_local"},
    {MESSAGE(variable_show_stmt), "name"},
    {MESSAGE(transaction_stmt), "kind options savepoint_name gid chain"},
    {MESSAGE(prepare_stmt), "name argtypes query"},
    {MESSAGE(execute_stmt), "name params"},
    {MESSAGE(deallocate_stmt), "name"},
    {MESSAGE(do_stmt), "args"},
    {MESSAGE(discard_stmt), "target"},
    {MESSAGE(close_portal_stmt), "portalname"},
    {MESSAGE(unlisten_stmt), "conditionname"},
    {0},
};

static const FeatureName REFUSED[] = {
    {"CreateStmt.of_typename", "a typed table"},
    {"Constraint.deferrable", "DEFERRABLE"},
    {"Constraint.is_no_inherit", "NO INHERIT"},
    {"Constraint.indexname", "USING INDEX"},
    {"CONSTR_GENERATED", "a generated column"},
    {"CONSTR_EXCLUSION", "EXCLUDE"},
    {"CONSTR_ATTR_DEFERRABLE", "DEFERRABLE"},
    {"CONSTR_ATTR_DEFERRED", "INITIALLY DEFERRED"},
    {"IndexStmt.concurrent", "CREATE INDEX CONCURRENTLY"},
    {"DropStmt.concurrent", "DROP INDEX CONCURRENTLY"},
    {"AT_AddInherit", "INHERIT"},
    {"CreateTrigStmt.when_clause", "WHEN in a trigger"},
    {"CreateTrigStmt.columns", "UPDATE OF in a trigger"},
    {"GrantRoleStmt.admin_opt", "ADMIN OPTION"},
    {"CopyStmt.where_clause", "COPY ... WHERE"},
    {0},
};

const SupportedSyntax supported_commands = {MESSAGES, REFUSED};

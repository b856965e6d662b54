/* supported_syntax.c: the honoured parts of the grammar, field by field. See supported.h. */
#include "planner/parse/supported.h"

#define MESSAGE(name) (&pg_query__##name##__descriptor)

const SupportedMessage supported_messages[] = {
    /* Expressions and queries, which planner/analyze reads. */
    {MESSAGE(list), "items"},
    {MESSAGE(string), "sval"},
    {MESSAGE(integer), "ival"},
    {MESSAGE(float), "fval"},
    {MESSAGE(boolean), "boolval"},

    {MESSAGE(a__const), "isnull ival fval boolval sval"},
    {MESSAGE(column_ref), "fields"},
    {MESSAGE(a__star), ""},
    {MESSAGE(param_ref), "number"},
    {MESSAGE(a__expr), "name lexpr rexpr AEXPR_OP AEXPR_OP_ANY AEXPR_OP_ALL AEXPR_DISTINCT "
                       "AEXPR_NOT_DISTINCT AEXPR_NULLIF AEXPR_IN AEXPR_LIKE AEXPR_ILIKE "
                       "AEXPR_BETWEEN AEXPR_NOT_BETWEEN AEXPR_BETWEEN_SYM AEXPR_NOT_BETWEEN_SYM"},
    {MESSAGE(bool_expr), "boolop args"},
    {MESSAGE(null_test), "arg nulltesttype"},
    {MESSAGE(boolean_test), "arg booltesttype"},
    {MESSAGE(case_expr), "arg args defresult"},
    {MESSAGE(case_when), "expr result"},
    {MESSAGE(coalesce_expr), "args"},
    {MESSAGE(min_max_expr), "op args"},
    {MESSAGE(func_call), "funcname args agg_order agg_filter agg_star agg_distinct funcformat"},
    {MESSAGE(named_arg_expr), "arg name argnumber"},
    {MESSAGE(sqlvalue_function),
     "typmod SVFOP_CURRENT_DATE SVFOP_CURRENT_TIMESTAMP SVFOP_CURRENT_TIMESTAMP_N "
     "SVFOP_LOCALTIMESTAMP SVFOP_LOCALTIMESTAMP_N SVFOP_CURRENT_ROLE SVFOP_CURRENT_USER SVFOP_USER "
     "SVFOP_SESSION_USER SVFOP_CURRENT_CATALOG SVFOP_CURRENT_SCHEMA"},
    {MESSAGE(type_cast), "arg type_name"},
    {MESSAGE(type_name), "names typmods typemod array_bounds"},
    {MESSAGE(collate_clause), "arg collname"},
    {MESSAGE(a__array_expr), "elements"},
    {MESSAGE(a__indirection), "arg indirection"},
    {MESSAGE(a__indices), "uidx"},
    {MESSAGE(row_expr), "args row_format"},
    {MESSAGE(sub_link), "testexpr oper_name subselect EXISTS_SUBLINK ALL_SUBLINK ANY_SUBLINK "
                        "EXPR_SUBLINK ARRAY_SUBLINK"},

    {MESSAGE(select_stmt),
     "distinct_clause target_list from_clause where_clause group_clause having_clause values_lists "
     "sort_clause limit_offset limit_count LIMIT_OPTION_DEFAULT LIMIT_OPTION_COUNT locking_clause "
     "SETOP_NONE SETOP_UNION SETOP_INTERSECT SETOP_EXCEPT all larg rarg with_clause"},
    {MESSAGE(with_clause), "ctes"},
    {MESSAGE(common_table_expr), "ctename aliascolnames ctematerialized ctequery"},
    {MESSAGE(res_target), "name val"},
    {MESSAGE(sort_by), "node SORTBY_DEFAULT SORTBY_ASC SORTBY_DESC sortby_nulls"},
    {MESSAGE(locking_clause), "locked_rels strength wait_policy"},
    {MESSAGE(range_var), "schemaname relname inh relpersistence alias"},
    {MESSAGE(range_subselect), "lateral subquery alias"},
    {MESSAGE(range_function), "lateral ordinality functions alias"},
    {MESSAGE(join_expr),
     "JOIN_INNER JOIN_LEFT JOIN_RIGHT is_natural larg rarg using_clause quals alias"},
    {MESSAGE(alias), "aliasname colnames"},

    {MESSAGE(insert_stmt),
     "relation cols select_stmt on_conflict_clause returning_list override with_clause"},
    {MESSAGE(on_conflict_clause), "action infer target_list where_clause"},
    {MESSAGE(infer_clause), "index_elems where_clause conname"},
    {MESSAGE(index_elem), "name expr collation opclass ordering nulls_ordering"},
    {MESSAGE(update_stmt),
     "relation target_list where_clause from_clause returning_list with_clause"},
    {MESSAGE(set_to_default), ""},
    {MESSAGE(multi_assign_ref), "source colno ncolumns"},
    {MESSAGE(delete_stmt), "relation using_clause where_clause returning_list with_clause"},
    {MESSAGE(merge_stmt), "relation source_relation join_condition merge_when_clauses with_clause"},
    {MESSAGE(merge_when_clause), "matched command_type override condition target_list values"},

    /* What commands share. */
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
     "fk_matchtype fk_upd_action fk_del_action fk_del_set_cols skip_validation initially_valid "
     "CONSTR_NULL CONSTR_NOTNULL CONSTR_DEFAULT CONSTR_IDENTITY CONSTR_CHECK CONSTR_PRIMARY "
     "CONSTR_UNIQUE CONSTR_FOREIGN CONSTR_ATTR_NOT_DEFERRABLE CONSTR_ATTR_IMMEDIATE"},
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
    {MESSAGE(rename_stmt),
     "relation_type relation subname newname behavior missing_ok OBJECT_VIEW OBJECT_TABLE "
     "OBJECT_INDEX OBJECT_SEQUENCE OBJECT_COLUMN OBJECT_TABCONSTRAINT OBJECT_SCHEMA"},
    {MESSAGE(comment_stmt), "object comment OBJECT_VIEW OBJECT_TABLE OBJECT_INDEX OBJECT_SEQUENCE "
                            "OBJECT_COLUMN OBJECT_TABCONSTRAINT OBJECT_TRIGGER OBJECT_SCHEMA"},
    {MESSAGE(drop_stmt), "objects behavior missing_ok OBJECT_VIEW OBJECT_TABLE OBJECT_INDEX "
                         "OBJECT_SEQUENCE OBJECT_TRIGGER OBJECT_TYPE OBJECT_SCHEMA"},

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

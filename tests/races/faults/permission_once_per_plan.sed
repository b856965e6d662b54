# Changes: executor/startup/permission_check.c
# Area: permissions
# Written: blind
# Caught by: --statement select --command revoke-membership:items --depth plain
# A plan that passed the check for a role is not checked again, since GRANT and REVOKE replace
# plans. Revoking a membership replaces none, so the former member keeps its access.
/^static void check_entry/,/^}/ {
s/if (source != NULL) {/static _Thread_local const Source *passed;\n    static _Thread_local Oid passed_as;\n    if (source != NULL \&\& (source != passed || passed_as != execution->backend->settings.role || source->table->is_stale)) {/
s/^\( *\)privileges_check(.*;/&\n\1passed = source;\n\1passed_as = execution->backend->settings.role;/
}

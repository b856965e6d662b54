#include "engine/catalog/partition_tree.h"

#include "engine/catalog/catalog.h"
#include "engine/catalog/index_ancestors.h"

Oid partition_tree_parent(Backend *backend, Oid child)
{
    const InheritsRow *link =
        catalog_find(backend, backend->arena, key_oid(INHERITS_BY_CHILD, child));
    return link == NULL ? INVALID_OID : link->parent;
}

bool partition_tree_is_departing(Backend *backend, Oid child)
{
    const InheritsRow *link =
        catalog_find(backend, backend->arena, key_oid(INHERITS_BY_CHILD, child));
    return link != NULL && link->is_detach_pending;
}

OidList partition_tree_ancestors(Backend *backend, Arena *arena, Oid child)
{
    OidList ancestors = {0};
    for (Oid parent = partition_tree_parent(backend, child); parent != INVALID_OID;
         parent = partition_tree_parent(backend, parent)) {
        oid_list_append(arena, &ancestors, parent);
    }
    return ancestors;
}

static bool lock_if_still_child(Backend *backend, const InheritsRow *link, LockMode mode)
{
    lock_relation(backend, link->child, mode);
    if (partition_tree_parent(backend, link->child) == link->parent) {
        return true;
    }
    lock_release_relation(backend, link->child, mode);
    return false;
}

static void append_children(Backend *backend, Arena *arena, OidList *list, Oid parent,
                            LockMode mode, bool omits_departing)
{
    List links = catalog_list(backend, backend->arena, key_oid(INHERITS_BY_PARENT, parent));
    list_for_each (const InheritsRow, link, &links) {
        if (omits_departing && link->is_detach_pending) {
            continue;
        }
        if (mode == LOCK_NONE || lock_if_still_child(backend, link, mode)) {
            oid_list_append(arena, list, link->child);
        }
    }
}

OidList partition_tree_children(Backend *backend, Arena *arena, Oid parent, LockMode mode)
{
    OidList children = {0};
    append_children(backend, arena, &children, parent, mode, false);
    return children;
}

static OidList list_members(Backend *backend, Arena *arena, Oid root, LockMode mode,
                            bool omits_departing)
{
    OidList members = {0};
    oid_list_append(arena, &members, root);
    for (int i = 0; i < members.count; i++) {
        append_children(backend, arena, &members, members.items[i], mode, omits_departing);
    }
    return members;
}

OidList partition_tree_members(Backend *backend, Arena *arena, Oid root, LockMode mode)
{
    return list_members(backend, arena, root, mode, false);
}

OidList partition_tree_present_members(Backend *backend, Arena *arena, Oid root, LockMode mode)
{
    return list_members(backend, arena, root, mode, true);
}

void partition_tree_set_parent(Backend *backend, Oid child, Oid parent, Value bound)
{
    ClassRow *class = catalog_get(backend, backend->arena, key_oid(CLASS_BY_OID, child));
    bool has_parent = parent != INVALID_OID;
    if (class->is_partition != has_parent || !value_is_identical(class->bound, bound)) {
        class->is_partition = has_parent;
        class->bound = bound;
        catalog_update(backend, PG_CLASS, class);
    }

    catalog_delete_all(backend, key_oid(INHERITS_BY_CHILD, child));
    if (has_parent) {
        catalog_insert(backend, PG_INHERITS, &(InheritsRow){.child = child, .parent = parent});
    }
    if (relation_kind_is_index(class->kind)) {
        index_ancestors_note_new_parent(backend, child, parent);
    }
}

/*
 * view_expansion.c: in PostgreSQL, ApplyRetrieveRule.
 *
 * A view is stored as the text of its query, and analyzed again by each statement that names it.
 * The text must go on meaning the same after a rename, a new column or a change of search_path, so
 * it comes with bindings. Each pins what stands at one place in the text: a relation, with the
 * names that its columns had, an enum, or a literal whose reading depends on the moment.
 *
 * Stored bindings are a run of zero-ended strings. Each binding has its place, its kind, its
 * meaning, a count of column names, and those names.
 */
#include "planner/analyze/view_expansion.h"

#include "engine/base/text_buffer.h"
#include "engine/catalog/relation.h"
#include "planner/analyze/clauses.h"
#include "planner/analyze/name_lookup.h"
#include "planner/analyze/view_definition.h"

#include <inttypes.h>
#include <stdlib.h>

/* Beside each kind stands what its meaning is. The letters are stored. */
typedef enum BindingKind {
    BINDING_RELATION = 'r', /* Its OID. */
    BINDING_TYPE = 't',     /* An enum's OID. */
    BINDING_LABEL = 'e',    /* An enum's OID, a blank, and the label's position. */
    BINDING_LITERAL = 'l',  /* The text to read instead. */
} BindingKind;

typedef struct ViewBinding {
    int location;
    BindingKind kind;
    const char *meaning;
    List column_names;    /* Empty strings stand for dropped columns. */
    const Source *source; /* Only while the view is being defined. */
} ViewBinding;

struct ViewExpansion {
    const Relation *view; /* NULL during CREATE VIEW, which fills the three lists. */
    List bindings;        /* ViewBinding */
    List literals;        /* Expression: those that have been read. */
    List dependencies;    /* ViewDependency */
    int depth;
    ViewExpansion *outer;
};

static const char *take_string(const char **next)
{
    const char *string = *next;
    *next += strlen(string) + 1;
    return string;
}

static int take_number(const char **next)
{
    return (int)strtol(take_string(next), NULL, 10);
}

static List read_bindings(Arena *arena, Value stored)
{
    List bindings = {0};
    for (const char *next = stored.bytes; !stored.is_null && next < stored.bytes + stored.length;) {
        ViewBinding *binding = ARENA_NEW(arena, ViewBinding);
        binding->location = take_number(&next);
        binding->kind = (BindingKind)*take_string(&next);
        binding->meaning = take_string(&next);
        int count = take_number(&next);
        for (int i = 0; i < count; i++) {
            list_append(arena, &binding->column_names, take_string(&next));
        }
        list_append(arena, &bindings, binding);
    }
    return bindings;
}

static Value write_bindings(Arena *arena, const List *bindings, int offset)
{
    TextBuffer stored = text_buffer(arena);
    list_for_each (const ViewBinding, binding, bindings) {
        text_buffer_format(&stored, "%d%c%c%c%s%c%d%c", binding->location - offset, 0,
                           binding->kind, 0, binding->meaning, 0, binding->column_names.count, 0);
        list_for_each (const char, name, &binding->column_names) {
            text_buffer_format(&stored, "%s%c", name, 0);
        }
    }
    return value_from_bytes(stored.data, stored.length);
}

static Oid oid_of(const ViewBinding *binding)
{
    return (Oid)strtoul(binding->meaning, NULL, 10);
}

static bool is_being_defined(const Analyzer *analyzer)
{
    return analyzer->expansion != NULL && analyzer->expansion->view == NULL;
}

/* The newest, since a WITH query that is analyzed twice is bound twice. */
static ViewBinding *find_binding(const Analyzer *analyzer, int location)
{
    for (int i = analyzer->expansion == NULL ? 0 : analyzer->expansion->bindings.count; i > 0;
         i--) {
        ViewBinding *binding = analyzer->expansion->bindings.items[i - 1];
        if (binding->location == location) {
            return binding;
        }
    }
    return NULL;
}

static void add_binding(Analyzer *analyzer, int location, BindingKind kind, const char *meaning)
{
    ViewBinding *binding = ARENA_NEW(analyzer->scratch, ViewBinding);
    *binding = (ViewBinding){.location = location, .kind = kind, .meaning = meaning};
    list_append(analyzer->scratch, &analyzer->expansion->bindings, binding);
}

static ViewDependency *depend_on(Analyzer *analyzer, Oid object)
{
    list_for_each (ViewDependency, dependency, &analyzer->expansion->dependencies) {
        if (dependency->object == object) {
            return dependency;
        }
    }
    ViewDependency *dependency = ARENA_NEW(analyzer->scratch, ViewDependency);
    dependency->object = object;
    list_append(analyzer->scratch, &analyzer->expansion->dependencies, dependency);
    return dependency;
}

void view_expansion_depend(Analyzer *analyzer, Oid object)
{
    if (is_being_defined(analyzer)) {
        depend_on(analyzer, object);
    }
}

ViewExpansion *view_expansion_switch(Analyzer *analyzer, ViewExpansion *expansion)
{
    ViewExpansion *previous = analyzer->expansion;
    analyzer->expansion = expansion;
    analyzer->builder.read_literals = is_being_defined(analyzer) ? &expansion->literals : NULL;
    return previous;
}

static void push_expansion(Analyzer *analyzer, const Relation *view)
{
    ViewExpansion *expansion = ARENA_NEW(analyzer->scratch, ViewExpansion);
    expansion->view = view;
    expansion->outer = view_expansion_switch(analyzer, expansion);
    expansion->depth = expansion->outer == NULL ? 1 : expansion->outer->depth + 1;
    if (expansion->depth > VIEW_MAX_DEPTH) {
        error_raise(analyzer->backend, SQLSTATE_STATEMENT_TOO_COMPLEX,
                    "views can be nested at most %d deep", VIEW_MAX_DEPTH);
    }
}

const PgQuery__SelectStmt *view_expansion_begin(Analyzer *analyzer, const Relation *view)
{
    for (const ViewExpansion *outer = analyzer->expansion; outer != NULL; outer = outer->outer) {
        if (outer->view != NULL && outer->view->oid == view->oid) {
            error_raise(analyzer->backend, SQLSTATE_INVALID_OBJECT_DEFINITION,
                        "infinite recursion detected in rules for relation \"%s\"", view->name);
        }
    }
    push_expansion(analyzer, view);
    analyzer->expansion->bindings = read_bindings(analyzer->scratch, view->view->bindings);
    List statements = parse_sql(analyzer->backend, analyzer->scratch, view->view->query);
    const ParsedStatement *parsed = statements.items[0];
    return parsed->tree->select_stmt;
}

void view_expansion_end(Analyzer *analyzer)
{
    view_expansion_switch(analyzer, analyzer->expansion->outer);
}

const Relation *view_expansion_open(Analyzer *analyzer, const PgQuery__RangeVar *name,
                                    LockMode mode)
{
    Backend *backend = analyzer->backend;
    const ViewBinding *binding = find_binding(analyzer, name->location);
    const Relation *relation = binding != NULL
                                   ? relation_open(backend, analyzer->arena, oid_of(binding), mode)
                                   : analyze_open_relation(backend, analyzer->arena, name, mode);
    if (is_being_defined(analyzer)) {
        add_binding(analyzer, name->location, BINDING_RELATION,
                    arena_format(analyzer->scratch, "%u", relation->oid));
    }
    return relation;
}

void view_expansion_adopt(Analyzer *analyzer, const PgQuery__RangeVar *name, Source *source)
{
    ViewBinding *binding = find_binding(analyzer, name->location);
    if (binding == NULL) {
        return;
    }
    if (is_being_defined(analyzer)) {
        binding->source = source;
        for (int i = 0; i < source->column_count; i++) {
            const char *column = source->columns[i].name;
            list_append(analyzer->scratch, &binding->column_names, column == NULL ? "" : column);
        }
        return;
    }

    const Relation *view = analyzer->expansion->view;
    source->required.role = view->view->is_security_invoker ? INVALID_OID : view->owner;
    NamedType *columns =
        arena_copy(analyzer->arena, source->columns, source->column_count * sizeof(NamedType));
    for (int i = 0; i < source->column_count; i++) {
        const char *then = i < binding->column_names.count ? binding->column_names.items[i] : "";
        columns[i].name = *then == '\0' ? NULL : then; /* The view's entry is pinned. */
    }
    source->columns = columns;
}

const char *view_expansion_literal(const Analyzer *analyzer, const PgQuery__AConst *literal)
{
    const ViewBinding *binding = find_binding(analyzer, literal->location);
    if (binding != NULL && binding->kind == BINDING_LABEL) {
        Value position = value_from_integer(strtoll(strchr(binding->meaning, ' '), NULL, 10));
        return type_to_string(analyzer->backend, analyzer->scratch, oid_of(binding), position);
    }
    return binding != NULL && binding->kind == BINDING_LITERAL ? binding->meaning
                                                               : literal->sval->sval;
}

Type view_expansion_type(Analyzer *analyzer, const PgQuery__TypeName *name)
{
    const ViewBinding *binding = find_binding(analyzer, name->location);
    if (binding != NULL && binding->kind == BINDING_TYPE) {
        return type_plain(name->n_array_bounds > 0 ? type_array_of(oid_of(binding))
                                                   : oid_of(binding));
    }
    Type type = analyze_type_name(analyzer->backend, name);
    TypeId scalar = name->n_array_bounds > 0 ? type_element_of(type.id) : type.id;
    if (is_being_defined(analyzer) && type_is_enum(scalar)) {
        add_binding(analyzer, name->location, BINDING_TYPE,
                    arena_format(analyzer->scratch, "%u", scalar));
    }
    return type;
}

const char *view_obstacle_in_text(const PgQuery__SelectStmt *select)
{
    if (select->n_distinct_clause > 0) {
        return "containing DISTINCT";
    }
    if (select->n_group_clause > 0 || select->having_clause != NULL) {
        return "containing GROUP BY or HAVING";
    }
    if (select->op != PG_QUERY__SET_OPERATION__SETOP_NONE) {
        return "containing UNION, INTERSECT, or EXCEPT";
    }
    if (select->with_clause != NULL) {
        return "containing WITH";
    }
    if (select->limit_count != NULL || select->limit_offset != NULL) {
        return "containing LIMIT or OFFSET";
    }
    if (select->n_from_clause != 1 || !NODE_IS(select->from_clause[0], RANGE_VAR)) {
        return "that do not select from a single table or view";
    }
    return NULL;
}

const char *view_obstacle_in_outputs(const Scope *scope)
{
    if (scope->query->is_grouped) {
        return "that return aggregate functions";
    }
    return scope->set_function != NULL ? "that return set-returning functions" : NULL;
}

static void bind_literal(Analyzer *analyzer, const Expression *literal)
{
    Arena *arena = analyzer->scratch;
    TypeId type = literal->type.id;
    int64_t number = literal->constant.integer;
    if (type == TYPE_REGCLASS) {
        depend_on(analyzer, (Oid)number);
        add_binding(analyzer, literal->location, BINDING_LITERAL,
                    arena_format(arena, "%" PRId64, number));
    } else if (type_is_enum(type)) {
        add_binding(analyzer, literal->location, BINDING_LABEL,
                    arena_format(arena, "%u %" PRId64, type, number));
    } else if (type_category(type) == CATEGORY_DATETIME) {
        add_binding(analyzer, literal->location, BINDING_LITERAL,
                    type_to_string(analyzer->backend, arena, type, literal->constant));
    }
}

ViewDefinition view_definition_analyze(Backend *backend, const PgQuery__SelectStmt *select,
                                       int offset)
{
    Arena *arena = backend->arena;
    Analyzer *analyzer = analyzer_create(backend, arena);
    push_expansion(analyzer, NULL);
    const Scope *scope = analyze_query(analyzer, NULL, select);

    const char *obstacle = view_obstacle_in_text(select);
    ViewDefinition definition = {
        .columns = scope->output->columns,
        .column_count = scope->query->visible_output_count,
        .obstacle = obstacle != NULL ? obstacle : view_obstacle_in_outputs(scope),
    };
    list_for_each (const ViewBinding, binding, &analyzer->expansion->bindings) {
        ViewDependency *dependency = depend_on(analyzer, oid_of(binding));
        if (binding->source != NULL) {
            bitset_add_all(arena, &dependency->columns, &binding->source->columns_read);
        }
    }
    list_for_each (const Expression, literal, &analyzer->expansion->literals) {
        bind_literal(analyzer, literal);
    }
    definition.dependencies = analyzer->expansion->dependencies;
    definition.bindings = write_bindings(arena, &analyzer->expansion->bindings, offset);
    return definition;
}

OidList view_definition_relations(Backend *backend, const Relation *view)
{
    OidList relations = {0};
    List bindings = read_bindings(backend->arena, view->view->bindings);
    list_for_each (const ViewBinding, binding, &bindings) {
        if (binding->kind == BINDING_RELATION) {
            oid_list_append(backend->arena, &relations, oid_of(binding));
        }
    }
    return relations;
}

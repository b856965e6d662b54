/* generator.h: makes a random script from a seed, without looking at any answer. */
#pragma once

#include "engine/base/list.h"
#include "engine/base/text_buffer.h"

/* `is_recent` says that the other server has PostgreSQL 18's features. */
List generate_script(Arena *arena, uint64_t seed, bool is_recent);

/* The rest is shared by the generator's files. */

enum {
    TABLE_COUNT = 2,
    KEY_COUNT = 2,   /* Every table has the columns id, a, b, v and note. The keys are a and b. */
    KEY_VALUES = 16, /* Few, so that values often meet bounds and each other. */
};

/* A way to write values. Step 2n is the nth stored value, and an odd step lies between two. */
typedef struct ValueForm {
    const char *type;
    const char *(*text)(Arena *arena, int step);
} ValueForm;

typedef struct KeyType {
    const char *column_type;
    const ValueForm *forms; /* The first is the column's own, and the others compare with it. */
    int form_count;
    const char *increment; /* What can be added to a value, or NULL. */
} KeyType;

typedef struct Table {
    const char *name;
    const char *parent; /* NULL for a root. */
    const char *bound;
    bool is_partitioned;
} Table;

typedef enum SlotKind {
    SLOT_NUMBER,
    SLOT_STORED,
    SLOT_COMPARED,
    SLOT_ARRAY,
} SlotKind;

/* A place for a value, which a literal or a parameter fills. */
typedef struct Slot {
    SlotKind kind;
    const ValueForm *form;
} Slot;

typedef struct Prepared {
    List parameters; /* Slot */
    bool is_ordered;
    bool is_explainable;
} Prepared;

typedef struct Generator {
    Arena *arena;
    uint64_t seed;
    List script;
    bool is_recent;

    const KeyType *keys[KEY_COUNT];
    const char
        *computed_keys[KEY_COUNT]; /* An expression of each key's type, with @ before columns. */
    bool has_primary_keys;
    bool is_in_transaction;
    bool has_triggers;
    List tables[TABLE_COUNT]; /* Table: each root, then its partitions. */
    List prepared;            /* Prepared, by the number in its name. */

    /* What the text that is being expanded speaks of. */
    int tree;
    int key;
    const char *alias;
    Prepared *preparing; /* NULL for a plain statement. */
    int depth;
} Generator;

int pick(Generator *generator, int limit);
bool chance(Generator *generator, int percent);
void emit(Generator *generator, const char *format, ...) PRINTF_FORMAT(2, 3);

/* values.c */
const KeyType *random_key_type(Generator *generator);
bool has_enum_key(const Generator *generator);
void emit_enum_type(Generator *generator);
const char *key_literal(Generator *generator, int key, int number);
const char *random_literal(Generator *generator, const Slot *slot);

/* schema.c */
void choose_computed_keys(Generator *generator);
const char *computed_key(Generator *generator, int key,
                         const char *alias); /* `alias` may be NULL. */
void emit_partition_tree(Generator *generator, int tree);
void emit_attach(Generator *generator, const Table *partition);

/* grammar.c: the first alternative of each symbol is its simplest. */
typedef struct Rule {
    const char *symbol;
    const char *text;
} Rule;

extern const Rule grammar[];
extern const int grammar_size;

/* Further subjects, each in a file of its own. These end with an empty rule. */
extern const Rule shape_grammar[];
extern const Rule write_grammar[];
extern const Rule schema_grammar[];
extern const Rule block_grammar[];

/* expand.c: replaces each {symbol} in the text. */
const char *expand(Generator *generator, const char *text);

/* type.h: what every SQL type can do: read, print, compare and hash. In PostgreSQL: pg_type. */
#pragma once

#include "engine/base/text_buffer.h"
#include "engine/types/value.h"

/* PostgreSQL's OIDs. Each array type has PostgreSQL's OID too; see type_array_of. */
typedef Oid TypeId;

enum {
    TYPE_INVALID = 0,
    TYPE_BOOL = 16,
    TYPE_BYTEA = 17,
    TYPE_CHAR = 18, /* "char" in quotes: the one letter of a catalog's column. */
    TYPE_INT8 = 20,
    TYPE_INT2 = 21,
    TYPE_INT4 = 23,
    TYPE_TEXT = 25,
    TYPE_OID = 26,
    TYPE_TID = 27,
    TYPE_JSON = 114,
    TYPE_NODE_TREE = 194, /* The catalog's serialized bounds and expressions. */
    TYPE_FLOAT4 = 700,    /* Kept and stored as a double that a float can hold. */
    TYPE_FLOAT8 = 701,
    TYPE_UNKNOWN = 705, /* A quoted literal or a parameter whose type is still open. Holds text. */
    TYPE_BPCHAR = 1042,
    TYPE_VARCHAR = 1043,
    TYPE_DATE = 1082,
    TYPE_TIMESTAMP = 1114,
    TYPE_TIMESTAMPTZ = 1184,
    TYPE_INTERVAL = 1186,
    TYPE_NUMERIC = 1700,
    TYPE_REGCLASS = 2205,
    TYPE_REGTYPE = 2206,
    TYPE_VOID = 2278,
    TYPE_UUID = 2950,
    TYPE_JSONB = 3802,
    TYPE_REGNAMESPACE = 4089,
};

/* Only in functions' declarations. */
enum {
    TYPE_ANY = 2276,        /* Each such argument keeps its own type. */
    TYPE_ANY_SCALAR = 2776, /* The same, but for arrays. */
    TYPE_ELEMENT = 5077,    /* One common type for all such arguments and the result. */
    TYPE_ARRAY = 5078,      /* The array of that type. */
};

/* The array types that declarations name. */
enum {
    TYPE_INT2_ARRAY = 1005,
    TYPE_INT4_ARRAY = 1007,
    TYPE_TEXT_ARRAY = 1009,
    TYPE_OID_ARRAY = 1028,
    TYPE_REGTYPE_ARRAY = 2211,
};

enum {
    NO_MODIFIER = -1,
    UUID_SIZE = 16,
};

typedef struct Type {
    TypeId id;
    int32_t modifier; /* The n of char(n) and the like, encoded as PostgreSQL's typmod. */
} Type;

static inline Type type_plain(TypeId id)
{
    return (Type){.id = id, .modifier = NO_MODIFIER};
}

/* Orders two values that are not NULL: negative, zero or positive. Never raises. */
typedef int (*Comparator)(Value left, Value right);

/* Overloads and common types are chosen within a category. In PostgreSQL: typcategory. */
typedef enum TypeCategory {
    CATEGORY_OTHER,
    CATEGORY_ARRAY,
    CATEGORY_BOOLEAN,
    CATEGORY_DATETIME,
    CATEGORY_NUMBER,
    CATEGORY_STRING,
    CATEGORY_TIMESPAN,
} TypeCategory;

/* Whether the type is an OID that is read and printed as the name of its object. */
static inline bool type_is_object_name(TypeId id)
{
    return id == TYPE_REGCLASS || id == TYPE_REGTYPE || id == TYPE_REGNAMESPACE;
}

/* How such a type reaches the catalog. Higher layers put one for each in the Engine. */
typedef struct ObjectNames {
    /* Reads a name as SQL does, with any schema and quotes. Raises if there is no such object. */
    Oid (*find)(Backend *backend, const char *name);

    /* Quoted, and qualified if the search path misses it. NULL if there is no such object. */
    const char *(*describe)(Backend *backend, Arena *arena, Oid object);
} ObjectNames;

/* The only types of users are enums, so an id tells all but the name and the labels. */
enum {
    ENUM_ARRAY_OFFSET = 1 << 30 /* From an enum's id to its array's. */
};

static inline bool type_is_enum(TypeId id)
{
    return id >= FIRST_USER_OID && id < ENUM_ARRAY_OFFSET;
}

/* How enums reach the catalog, which puts one of these in the Engine. */
typedef struct EnumLabels {
    Value (*find)(Backend *backend, TypeId type, const char *label); /* NULL if there is none. */
    const char *(*name)(Backend *backend, TypeId type, int64_t position);
    const char *(*describe)(Backend *backend, Arena *arena, Oid type); /* As in ObjectNames. */
} EnumLabels;

/* By the parser's name ("int4", "bpchar"); TYPE_INVALID if there is none. */
TypeId type_by_name(const char *name);
bool type_exists(TypeId id);

/* The built-in types other than arrays, from 0 until TYPE_INVALID, and the parser's name of one. */
TypeId type_built_in(int position);
const char *type_short_name(TypeId id);

/* Checks and encodes the numbers of varchar(10) or numeric(10, 2). */
int32_t type_encode_modifier(Backend *backend, TypeId id, const int *numbers, int count);

/* As in messages ("integer"). The first needs no catalog, and so calls every enum "enum". */
const char *type_name(TypeId id);
const char *type_describe(Backend *backend, TypeId id);

/* With the modifier ("character varying(10)"). */
const char *type_format(Backend *backend, Arena *arena, Type type);

TypeCategory type_category(TypeId id);
bool type_is_preferred(TypeId id);

/* As the wire protocol describes a column: bytes, or -1 if they vary. In PostgreSQL: typlen. */
int type_wire_length(TypeId id);

/* The bytes that hold a value kept in `integer` or `real` (1, 2, 4 or 8); 0 for flat bytes. */
int type_width(TypeId id);

/* Both give TYPE_INVALID if there is none. */
TypeId type_array_of(TypeId element);
TypeId type_element_of(TypeId array);

/*
 * Text and wire forms of values that are not NULL. Input checks the encoding, applies the modifier
 * as an assignment, and never borrows from what it reads. Output appends.
 */
Value type_read_text(Backend *backend, Arena *arena, Type type, const char *text, size_t length);
Value type_read_binary(Backend *backend, Arena *arena, Type type, const char *bytes, size_t length);
void type_write_text(Backend *backend, TypeId id, Value value, TextBuffer *output);
void type_write_binary(Backend *backend, TypeId id, Value value, TextBuffer *output);

/* The text form as a string. */
char *type_to_string(Backend *backend, Arena *arena, TypeId id, Value value);

/* Pads, rounds or cuts a value to the modifier. Only an explicit cast may cut more than blanks. */
Value type_apply_modifier(Backend *backend, Arena *arena, Type type, Value value, bool is_explicit);

/*
 * Compares a `left` value with a `right` one without a cast, or is NULL. As in PostgreSQL's
 * operator families, that covers each type with itself, the integers with each other, text with
 * varchar, oid with regclass, and date, timestamp and timestamptz with each other.
 */
Comparator type_comparator(TypeId left, TypeId right);

/* The comparator of all pairs whose `integer` fields compare directly. Hot loops test for it. */
int type_compare_integers(Value left, Value right);

/* PostgreSQL's extended hash, so rows land in the same hash partitions. Not for NULL. */
uint64_t type_hash(TypeId id, Value value, uint64_t seed);

/* Whether equal values of the two types always hash alike. */
bool type_hashes_alike(TypeId left, TypeId right);

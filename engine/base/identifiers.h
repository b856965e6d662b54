/* identifiers.h: the numbers by which every layer names things, and a few compiler aids. */
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Backend Backend;
typedef struct Engine Engine;

typedef uint32_t Oid;
typedef uint32_t FileNumber; /* Apart from the OID, so that TRUNCATE can swap a table's file. */
typedef uint32_t BlockNumber;
typedef uint64_t TransactionId; /* 64 bits wide, so it never wraps. */
typedef uint32_t CommandId;

enum {
    INVALID_OID = 0,
    FIRST_USER_OID = 16384, /* Lower ones are built in. In PostgreSQL: FirstNormalObjectId. */
    INVALID_TRANSACTION = 0,
    NAME_SIZE = 64, /* An identifier's bytes with the terminator, as PostgreSQL's NAMEDATALEN. */
    CACHE_LINE_SIZE = 64,
};

#define ARRAY_LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define PRINTF_FORMAT(format_position, first_argument)                                             \
    __attribute__((format(printf, format_position, first_argument)))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define OUT_OF_LINE __attribute__((noinline)) /* Keeps a rare path out of a hot function. */
#define UNUSED __attribute__((unused))

/*
 * json.h: the types json, which is kept as its text, and jsonb, which is kept parsed. A value of
 * either is taken apart one level at a time, into members of the same type.
 */
#pragma once

#include "engine/types/type.h"

enum {
    JSON_MAX_DEPTH = 255 /* Of arrays and objects. It bounds recursion where nothing may raise. */
};

/* In the order of jsonb. The numbers are stored. */
typedef enum JsonKind {
    JSON_NULL,
    JSON_STRING,
    JSON_NUMBER,
    JSON_BOOLEAN,
    JSON_ARRAY,
    JSON_OBJECT,
} JsonKind;

typedef struct JsonMember {
    Value key; /* Text. Empty in an array. */
    Value value;
} JsonMember;

typedef struct JsonParts {
    JsonKind kind;
    Value scalar; /* A string's text, "true" or "false", or in jsonb a number's numeric. */
    JsonMember *members;
    int count;
    int capacity;
} JsonParts;

void json_parts_add(Arena *arena, JsonParts *parts, Value key, Value value);

/* An object's last member of that name, or else NULL. */
Value json_parts_find(const JsonParts *parts, Value key);

/* The parts borrow from the value. */
JsonParts json_text_split(Backend *backend, Arena *arena, Value json);
JsonParts jsonb_split(Arena *arena, Value jsonb);

/* Sorts an object's members and keeps the last of each name. Raises 54001 if it is too deep. */
Value jsonb_join(Backend *backend, Arena *arena, const JsonParts *parts);

Value jsonb_from_text(Backend *backend, Arena *arena, Value text);

/* Appends text as a JSON string. */
void json_quote(Value text, TextBuffer *output);

_Noreturn void json_raise_too_deep(Backend *backend);

/*
 * supported.h: the parts of PostgreSQL's grammar that the engine honours. Ignoring a clause would
 * be a wrong answer, so parse_refuse_unsupported refuses whatever these tables do not list.
 */
#pragma once

#include "planner/parse/parse_nodes.h"

/*
 * `honoured` lists, with spaces between, the fields that the engine reads, as the C structs name
 * them. Any other field must be absent: NULL, empty, false or 0. `location` need not be listed.
 * An enum field is never absent, so list either the field, for all of its values, or the values
 * that are honoured, as PostgreSQL spells them:
 *
 *     {MESSAGE(drop_stmt), "objects behavior missing_ok OBJECT_TABLE OBJECT_INDEX"}
 *
 * Names of options (DefElem) are data rather than fields, so the code that reads them checks them.
 */
typedef struct SupportedMessage {
    const ProtobufCMessageDescriptor *message;
    const char *honoured;
} SupportedMessage;

/*
 * What the error calls a message ("ViewStmt"), a field ("FuncCall.over") or an enum value
 * ("JOIN_FULL"). It is needed only where the words of the name itself would not do: without an
 * entry, CreateFunctionStmt reads "CREATE FUNCTION" and AT_SetStorage reads "SET STORAGE". A name
 * that does not spell out as SQL's keywords is never shown.
 */
typedef struct FeatureName {
    const char *part;
    const char *name;
} FeatureName;

/* Each ends with a zeroed entry. */
extern const SupportedMessage supported_messages[];
extern const FeatureName feature_names[];

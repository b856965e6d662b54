/* toolkit.h: what every command works with. The files of this folder name only what they use. */
#pragma once

#include "engine/catalog/computed_keys.h"
#include "engine/catalog/partition_tree.h"
#include "engine/catalog/privileges.h"
#include "engine/catalog/roles.h"
#include "engine/expression/tree.h"
#include "executor/commands/common/inheritance.h"
#include "executor/commands/common/key_expressions.h"
#include "executor/commands/common/naming.h"
#include "executor/commands/common/relation_ddl.h"
#include "executor/commands/common/reporting.h"
#include "executor/commands/common/rows.h"
#include "executor/commands/common/table_reader.h"
#include "executor/commands/common/target.h"

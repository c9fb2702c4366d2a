// What the generator understands. docs/schema.md is the reference.

include "schema/types.td"
include "schema/conditions.td"
include "schema/operations.td"
include "schema/rows.td"
include "schema/rules.td"
include "schema/meanings.td"
include "schema/extension.td"

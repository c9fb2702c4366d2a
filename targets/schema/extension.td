// For a file that includes a shipped target and goes on from there. docs/editing-targets.md is the guide.

#ifndef EXTENSION_TD
#define EXTENSION_TD

// Takes a shipped record out. Give its name, or mix this into a record like it: a rule that matches the same, a key or
// qualifier of the same name, a hidden argument at the same offset, or a row with the same first column.
class Remove<string name = ""> { string Removes = name; }

// Puts this record in the place of a shipped one, which is found in the same way and keeps its name. With `fields`,
// only those are replaced.
class Replace<string name = "", list<string> fields = []> {
  string Replaces = name;
  list<string> ReplacedFields = fields;
}

// The rules after this one rank among the shipped rules by their priorities, and win ties.
class RankByPriority;

// Routines in LLVM IR. It hides a shipped file of the same name.
class RoutineFile<string name, string text> {
  string Name = name;
  string Text = text;
}

#endif

// The middle of a statement.
n> { int Twice = !mul(Count, 2);

// Plain facts for the back end.

// The records with the same `table` become a Rust slice of the struct of that name, with these fields.
class Row<string table, list<string> columns> {
  string Table = table;
  list<string> Columns = columns;
}

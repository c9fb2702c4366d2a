// Loops, conditions, sets, variables and type aliases.
deftype Row = list<int>;
class Cell<int x> { int X = x; }
defvar side = 2;

defset list<Cell> Board = {
  foreach x = {0-1, 4} in {
    defvar side = !add(side, x);
    if !eq(x, 0) then def Corner : Cell<side>;
    else if !eq(x, 1) then { def Edge : Cell<side>; }
    else defset list<Cell> Never = { def Far # x : Cell<side>; }
  }
  foreach y = 10...9 in if true then if false then def No; else def Down # y : Cell<y>;
}

if !exists<Cell>("Missing") then def Wrong;
def Summary {
  list<Cell> All = Board;
  Row Xs = !foreach(cell, Board, cell.X);
  list<Cell> Downs = !instances<Cell>("^Down");
  int Side = side;
}

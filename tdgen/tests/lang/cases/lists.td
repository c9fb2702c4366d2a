class Lists<list<int> xs> {
  list<int> Ends = [!head(xs), xs[2], !size(xs), !empty(xs)];
  list<list<int>> Slices = [!tail(xs), xs[2...0], xs[0, 2], xs[1,], xs[!range(2)]];
  list<list<int>> Ranges = [!range(xs), !range(2, 5), !range(9, 0, -4), !range(3, 1)];
  list<int> Joined = !listconcat(xs, [0], !listsplat(7, 2)) # xs;
  list<int> Without = !listremove(xs, [20]);
  list<int> Flat = !listflatten(!foreach(x, xs, [x, !sub(0, x)]));
  list<int> Large = !filter(x, xs, !gt(x, 15));
  int Sum = !foldl(0, xs, sum, x, !add(sum, x));
  string Path = !foldl("", xs, path, x, path # "/" # x);
  list<int> Reversed = !foldl([]<int>, xs, done, x, [x] # done);
}
def Tens : Lists<[10, 20, 30,]>;
// Folding over a known list whose elements are not known yet.
class Partial<string s> { string Text = !foldl("<", ["a", s, "b"], text, piece, text # piece); }

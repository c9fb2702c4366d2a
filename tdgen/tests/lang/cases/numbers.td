class Pair<int a, int b> {
  list<int> Arithmetic = [!add(a, b, 1), !sub(a, b), !mul(a, b), !div(a, b), !logtwo(b)];
  list<int> Logic = [!and(a, b), !or(a, b), !xor(a, b), !not(a), !shl(a, b), !sra(a, 1), !srl(a, 60)];
  list<bit> Order = [!eq(a, b), !ne(a, b), !lt(a, b), !le(a, b), !gt(a, b), !ge(a, b)];
  string Sign = !cond(!lt(a, 0): "negative", !eq(a, 0): "zero", true: "positive");
  // The branch that is not taken is never computed.
  int Ratio = !if(a, !div(b, a), -1);
}
def Mixed : Pair<-7, 2>;
def Zero : Pair<0, 9>;

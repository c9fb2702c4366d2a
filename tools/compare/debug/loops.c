// It is also compiled with -O2 first, which leaves its variables as values, in pieces, or nowhere.
// See scopes.cu for the comments.

typedef struct {
  int low, high;
} Range;

__attribute__((noinline)) void keep(volatile int *out, int value) { *out = value; }

static int clamp(int value, Range range) {
  if (value < range.low)
    return range.low;
  return value > range.high ? range.high : value;
}

__attribute__((noinline)) int last_of(int count, const int *in) {
  int copy[count];
  for (int index = 0; index < count; index++)
    copy[index] = in[index];
  return copy[in[0] % count];
}

void k(const int *in, int *out) {
  int total = 0, count = in[0];
  Range range = {in[1], in[2]};
  for (int step = 0; step < count; step++) {
    int doubled = 2 * total + 1;
    if (step & 1)
      total += clamp(step, range);
    else
      total = total * 3 + step;
    keep(out, total); // stop: step = 0; total = 0; doubled = 1  // stop 5: step = 4; total = 94; doubled = 61
  }
  range.high += total;
  keep(out, range.high); // stop: range = {low = 7, high = 103}; count = 5; total = 94
  keep(out, last_of(count - 2, in));
}

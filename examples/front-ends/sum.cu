// Adds up three words.

struct Tally {
  int count;
  float mean;
};

extern "C" __attribute__((global)) void sum(const int *in, int *out) {
  int total = 0;
  for (int index = 0; index < 3; index++)
    total += in[index];
  Tally tally = {3, total / 3.0f};
  *out = tally.mean;
}

// The templates of the standard library, which bring thousands of types and declarations.

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <string_view>
#include <tuple>
#include <variant>

extern "C" void k(const int *in, int *out) {
  std::array<int, 3> sorted = {in[2], in[0], in[1]};
  std::sort(sorted.begin(), sorted.end());
  std::tuple<int, float, char> tuple(sorted[0], 2.5f, 'x');
  auto [number, fraction, letter] = tuple;
  std::optional<long> maybe = std::accumulate(sorted.begin(), sorted.end(), 0L);
  std::variant<int, float> either = fraction;
  std::string_view word("debug", 5);
  *out = number + *maybe + either.index() + word.size(); // stop: sorted = {_M_elems = [5, 7, 9]}
}

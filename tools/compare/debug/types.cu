// Every kind of type that C++ describes. See scopes.cu for the comments.

#include "../../../backend/bench/kernels/prelude.h"

enum Plain { FIRST = -2, SECOND, HUGE_ONE = 1 << 30 };
enum class Colour : unsigned char { red, green = 200 };
enum class Wide : unsigned long long { top = ~0ull };

struct Bits {
  unsigned low : 3;
  int middle : 7;
  bool flag : 1;
  unsigned long long high : 40;
};

union Word {
  unsigned whole;
  struct {
    short low, high;
  };
};

namespace shapes {
inline namespace v1 {
class Shape {
public:
  static constexpr int DIMENSIONS = 2;
  static constexpr float TOLERANCE = 0.5f;
  __device__ explicit Shape(int id) : id(id) {}
  __device__ virtual int corners() const = 0;

protected:
  int id;
};
} // namespace v1

struct Tagged {
  char tag = 't';
};

struct Polygon : Shape, private Tagged {
  __device__ Polygon(int id, int count) : Shape(id), count(count) {}
  __device__ int corners() const override;
  __device__ int doubled() && { return 2 * count; }
  int count;
};

__device__ int Polygon::corners() const { return count; }

struct Left : virtual Tagged {
  int left = 1;
};
} // namespace shapes

namespace {
struct Opaque;
struct Node {
  Node *next;
  Opaque *rest;
  static __device__ int made;
};
__device__ int Node::made = 4;
} // namespace

template <class T, int N = 2, bool SIGNED = true> struct Array {
  using Element = T;
  Element items[N];
};
template <template <class, int, bool> class Holder, Colour C, long L, class... Rest> struct Pack {
  Holder<char, sizeof...(Rest), false> held;
};
template <class T> using Twice = Array<T, 2>;
template <class T, class... More> __device__ T first_of(T first, More... more) { return first; }
typedef float Vector __attribute__((ext_vector_type(3)));
__device__ int variadic(int count, ...) { return count; }
__device__ int negate(int value) { return -value; }

using shapes::Polygon;
namespace alias = shapes;

extern "C" __global__ void k(const int *__restrict__ in, volatile int *out) {
  using namespace shapes;
  struct Local {
    signed char small;
    __int128 large;
  } local = {-3, (__int128)in[0] << 70};
  Plain plain = SECOND;
  Colour colour = Colour::green;
  Wide wide = Wide::top;
  Bits bits = {5, -in[1], true, 1ull << 39};
  Word word = {0x0002ffff};
  Twice<Array<double, 1>> nested = {{{{0.5}}, {{-8}}}};
  Pack<Array, Colour::green, -5, int, float> pack = {{{1, 2}}};
  int grid[2][3] = {{1, 2, 3}, {4, 5, in[2]}};
  Vector vector = {1, 2, 3};
  Polygon polygon(in[0], 4);
  Shape &shape = polygon;
  Left left;
  Node last = {nullptr, nullptr}, node = {&last, nullptr};
  int Polygon::*field = &Polygon::count;
  int (Polygon::*method)() const = &Polygon::corners;
  int (*function)(int) = negate;
  decltype(nullptr) nothing = nullptr;
  _Complex float complex = 2;
  int &&moved = static_cast<int &&>(grid[1][2]);
  *out = shape.corners(); // stop: local = {small = -3, large = 5902958103587056517120}; plain = SECOND; colour = green
  *out = polygon.*field; // stop: bits = {low = 5, middle = -7, flag = true, high = 549755813888}; wide = top
  *out = function(moved); // stop: word = {whole = 196607, {low = -1, high = 2}}; grid = [[1, 2, 3], [4, 5, 9]]; moved = &9
  *out = Node::made; // stop: nested = {items = [{items = [0.5]}, {items = [-8]}]}; pack = {held = {items = [1, 2]}}
again:
  *out = first_of(1, 2.0, 'c') + variadic(1, 2); // stop: vector = [1, 2, 3]; made = 4
  if (Polygon(1, 2).doubled() + (polygon.*method)() == in[0])
    goto again;
}

// On 64-bit Windows, MSVC and device code agree on every parameter here.
#include <cuda_fp16.h>

#include <array>
#include <complex>
#include <cuda/std/tuple>
#include <functional>
#include <utility>

#include "platform.h"

struct Tag {};
struct FunctorTag : Tag {};
struct Clamp {};
struct Nearest {};

struct EMPTY_BASES Marked : Clamp, Nearest { int width; };
template <class Edge, class Filter>
struct EMPTY_BASES MarkedTemplate final : Edge, Filter { int width; };
#ifdef _MSC_VER
struct __declspec(empty_bases) TwoHeads : Clamp, Nearest {
#else
struct TwoHeads : Clamp, Nearest {
#endif
  int width;
};

template <class T> struct Addable {
#ifdef _WIN32
  char unused;
#endif
};
template <class T> struct Comparable {
#ifdef _WIN32
  char unused;
#endif
};
struct Metres : Addable<Metres>, Comparable<Metres> { double value; };

struct Header {
  __host__ __device__ Header() : id{0}, valid(true) {}
  __host__ __device__ bool operator<(const Header& other) const { return id < other.id; }
  int id;
  bool valid;
};
struct Entry : Header { bool dirty; };
struct Later : Entry { char last; };

enum Colour { kRed };
struct Scalars : FunctorTag {
  char fill;
  long width;
  wchar_t separator;
  Colour colour;
  size_t count;
  void (*callback)(int, char);
  const float* __restrict__ data = nullptr;
  char kind : 2;
  int mixed : 5;
  unsigned : 0;
  short last : 3;
};

PACK_BEGIN
struct Packed { char kind; double value; };
PACK_END
struct ALIGNED(32) Aligned { float values[3]; };
typedef struct { union { int whole; struct { short low, high; }; }; char tag; } Plain;
struct Shape { __host__ __device__ virtual ~Shape() {} int side; };
struct Square : Shape { __host__ __device__ ~Square() override {} char filled; };
struct Toolkit { dim3 grid; float4 colour; __half2 pair; cuda::std::tuple<int, Tag, float> parts; };
struct Standard {
  std::array<float, 3> values;
  std::pair<int, char> pair;
  std::complex<double> phase;
  std::plus<int> add;
};
struct HostOnly : Clamp, Nearest { int launches; };

__global__ void marked(Marked, MarkedTemplate<Clamp, Nearest>, TwoHeads, Metres) {}
__global__ void plain(Later, Scalars, Packed, Aligned, Plain, Square, Toolkit, Standard) {}
int count(HostOnly statistics) { return statistics.launches; }

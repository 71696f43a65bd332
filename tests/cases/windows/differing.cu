// On 64-bit Windows, MSVC and device code disagree on every parameter here.
#include <array>
#include <cstdint>

struct Tag {};
struct FunctorTag : Tag {};
struct Clamp {};
struct Nearest {};
struct Point { float x, y; };
struct Opaque;

template <class T> struct Matrix : Tag { T* data; int rows, cols, stride; };
template <class T> struct Blend : FunctorTag {
  Matrix<T> scratch, x, y;
  T *x_row, *y_row;
  int block, lane;
};

template <class Edge, class Filter> struct Sampler : Edge, Filter { int width; };
struct Policies : Clamp, Nearest {};
struct Indirect : Policies { int width; };
struct Three : Clamp, Nearest, Tag {};
struct HoldsThree { Three policies; char flag; };

struct Scalars : Clamp, Nearest {
  long count;
  std::int64_t total;
  wchar_t letter;
  enum Mode : long { kFast } mode;
  long double weight;
  unsigned char small : 3, : 0, next : 2;
  int other : 4;
};

struct Column { float Point::*field; int count; };
struct Method { void (Point::*call)(); };
struct Unspecified { int Opaque::*field; };
struct TwoFaults : Clamp, Nearest { float Point::*field; };

struct Root { int id; };
struct Left : virtual Root { int left; };
struct Wide { __host__ __device__ virtual void step() {} float4 value; char end; };
struct Overlapping { [[no_unique_address]] Tag tag; int value; };
#pragma pack(push, 1)
struct Packed { char kind; alignas(8) int value; };
#pragma pack(pop)

struct InUnion : Clamp, Nearest { union { int whole; short halves[2]; }; };
struct InArray : Clamp, Nearest { std::array<float, 3> values; };
struct Outer { InArray inner[2]; };
struct Constant : Clamp, Nearest { int value; };
__constant__ Constant constant;
struct Cast : Clamp, Nearest { int value; };
struct Scratch : Clamp, Nearest { int value; };

struct LinuxOnlyPadding : Clamp, Nearest {
#ifndef _WIN32
  int descriptor;
#endif
  int value;
};

__global__ void bases(Blend<float>, Sampler<Clamp, Nearest>, Indirect, HoldsThree, Scalars) {}
__global__ void members(Column, Method, Unspecified, TwoFaults, float Point::*) {}
__global__ void rest(Left, Wide, Overlapping, Packed, InUnion, Outer, LinuxOnlyPadding) {}
__global__ void casts(void* bytes, void* scratch) {
  static_cast<Scratch*>(scratch)->value = static_cast<Cast*>(bytes)->value + constant.value;
}
int fill(Cast cast) { return cast.value; }

template <class F> __global__ void run(F f) { f(); }
void launch(Point* points, float Point::*field) {
  run<<<1, 1>>>([field, points] __device__() { points->*field = 0; });
}

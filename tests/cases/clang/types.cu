// A type named Bad... differs and crosses. One named Idle... differs and does not.
#define DIFFERS long double wide; int last

struct BadValue { DIFFERS; };
struct BadBehindPointer { BadBehindPointer(); DIFFERS; };
struct BadBase { DIFFERS; };
struct BadConstant { DIFFERS; };
struct BadCaptured { DIFFERS; };
struct BadCast { DIFFERS; };
struct BadCastForCall { DIFFERS; __device__ int get() const { return last; } };
struct BadCopied { DIFFERS; };
template <class T> struct BadTemplate { T first; DIFFERS; };
typedef struct { DIFFERS; } BadTypedef;

struct IdleLocal { DIFFERS; };
struct IdleInSharedMemory { DIFFERS; };
struct IdleBehindHostPointer { DIFFERS; };
template <class Derived> struct Shape {
  __device__ int size() { return static_cast<Derived*>(this)->last; }
};
struct IdleDerived : Shape<IdleDerived> { DIFFERS; };

struct Child : BadBase { int own; };
struct Job { const BadBehindPointer* input; IdleBehindHostPointer* mirror; };

// What nvcc gets wrong.
struct Named { int id; };
struct Weighted { int kind = 0; long long weight = 0; int count = 0; };
struct Edge : Named, Weighted { int from, to : 5; };

__constant__ BadConstant settings;

__global__ void direct(BadValue value, Job job, Child child, Edge edge, BadTemplate<char>* many,
                       BadTypedef plain, int* out) {
  *out = value.last + job.input->last + child.own + edge.to + many->last + plain.last + settings.last;
}

__global__ void casts(const void* raw, int* out) {
  extern __shared__ char bytes[];
  IdleInSharedMemory* scratch = reinterpret_cast<IdleInSharedMemory*>(bytes);
  IdleLocal local{};
  IdleDerived derived{};
  BadCopied copy;
  memcpy(&copy, raw, sizeof copy);
  *out = static_cast<const BadCast*>(raw)[1].last + static_cast<const BadCastForCall*>(raw)->get() +
         copy.last + scratch->last + local.last + derived.size();
}

template <class F> __global__ void each(F f) { f(threadIdx.x); }

int run(Job job, BadCaptured captured, int* out) {
  each<<<1, 32>>>([=] __device__(int i) { out[i] = captured.last; });
  BadCast cast{};
  BadCastForCall called{};
  BadCopied copied{};
  IdleLocal local{};
  IdleInSharedMemory scratch{};
  IdleDerived derived{};
  return cast.last + called.last + copied.last + local.last + scratch.last + derived.last +
         job.mirror->last;
}

// Each kernel follows lines of the form `// LAUNCH -> VERDICT`. LAUNCH gives block, grid and n, if
// known. VERDICT is clean, undecided, or a severity and a part of the message.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cassert>
#include <cstdio>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

namespace cg = cooperative_groups;

#define KERNEL(name) extern "C" __global__ void name(int* p, int n)
#define T static_cast<int>(threadIdx.x)
#define I static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x)
constexpr unsigned kAll = 0xffffffff;

__device__ int warp_sum(int v) {
  for (int by = 16; by > 0; by /= 2) v += __shfl_down_sync(kAll, v, by);
  return v;
}

// block=256 n=100 -> error thread 0 waits at __syncthreads while thread 100 skips it
// block=256 n=256 -> clean
// block=256 -> warning if argument 2 is 129
// -> note blocks have, for example, 64 threads
// block=2048 n=10 -> note thread 10 skips it
KERNEL(under_bound) {
  if (T < n) __syncthreads();
  p[T] = 1;
}

// block=128 grid=8 n=1000 -> error thread 104 skips it
// block=128 grid=800 n=102300 -> error thread 28 skips it
// block=128 grid=8 n=1024 -> clean
// block=128 n=1000 -> warning if the grid has more than 7 blocks
// block=128 -> warning if argument 2 is 65
KERNEL(last_block) {
  if (I < n) {
    p[I] = 1;
    __syncthreads();
  }
  __syncthreads();
}

// block=128 -> clean
// -> clean
KERNEL(guard_to_the_end) {
  if (I < n) {
    __syncthreads();
    p[I] = 1;
  }
}

// block=128 -> clean
KERNEL(work_then_return) {
  for (int k = 0; k < n; ++k) {
    if (p[T] == k) {
      p[T] = 0;
      return;
    }
    __syncthreads();
  }
  p[T] = 1;
}

// block=128 -> error thread 20 skips it
KERNEL(return_after_barrier) {
  if (T < 20) {
    __syncthreads();
    if (T == 3) return;
  }
  p[T] = 1;
}

// block=128 -> undecided
KERNEL(conditions_exclude_each_other) {
  for (int k = 0; k < n; k += 2) {
    if (k == 1 && T == 0) __syncthreads();
    if (n < 0) {
      if (T == 0) __syncthreads();
    }
  }
  p[T] = 1;
}

// block=128 n=50 -> clean
// block=128 -> undecided
KERNEL(idle_after_skipping) {
  if (T < n) __syncthreads();
  if (T < n) p[T] = 1;
}

// block=128 -> undecided
KERNEL(asserted_multiple) {
  assert(n % blockDim.x == 0);
  for (int i = T; i < n; i += blockDim.x) __syncthreads();
  p[T] = 1;
}

// block=128 -> undecided
KERNEL(depends_on_data) {
  if (p[T] > 0) __syncthreads();
  p[T] = 1;
}

// block=128 -> clean
// -> clean
KERNEL(uniform_data) {
  while (p[blockIdx.x] > 0 && __syncthreads_or(p[T])) __syncthreads();
  p[T] = 1;
}

// block=128 -> warning leads there
KERNEL(behind_a_flag) {
  if (p[0] > 0) {
    if (T == 0) __syncthreads();
  }
  p[T] = 1;
}

// block=128 -> error thread 1 skips it
KERNEL(in_first_block) {
  if (blockIdx.x == 0) {
    if (T == 0) __syncthreads();
  }
  p[T] = 1;
}

// block=16,16 -> error thread (0, 8) skips it
// block=16,8 -> clean
KERNEL(two_dimensions) {
  if (threadIdx.y < 8) cg::this_thread_block().sync();
  atomicAdd(p, 1);
}

struct Range {
  int first;
  int last;
  __device__ bool has(int i) const { return i >= first && i < last; }
};

// block=64 -> error thread 48 skips it
KERNEL(through_objects) {
  Range range{0, 40};
  const auto grow = [&] { range.last += 8; };
  grow();
  if (range.has(T)) __syncthreads();
  printf("%d", T);
}

// block=64 -> undecided
KERNEL(overwritten_by_unknown_index) {
  int bounds[2] = {8, 8};
  bounds[n] = 64;
  if (T < bounds[p[0]]) __syncthreads();
  p[T] = 1;
}

__device__ __noinline__ void guarded_step(int* p) {
  if (T >= 40) return;
  __syncthreads();
  p[T] = 1;
}

// block=64 -> clean
KERNEL(returns_from_last_call) {
  guarded_step(p);
}

// block=64 -> error thread 40 skips it
KERNEL(returns_from_call) {
  guarded_step(p);
  p[T] = 2;
}

__device__ int descend(int depth) {
  if (depth == 0) return 0;
  __syncthreads();
  return descend(depth - 1) + 1;
}

// block=64 n=3 -> error thread 32 waits
// block=32 n=3 -> clean
// block=32 -> undecided
KERNEL(recursion) {
  p[T] = descend(n + T / 32);
}

__device__ void wait_here() {
  __syncthreads();
}
__device__ void (*pointer)() = wait_here;

// block=64 -> undecided
KERNEL(through_pointer) {
  if (T < 32) {
    pointer();
  } else {
    __syncthreads();
  }
  p[T] = 1;
}

// block=64 n=16 -> error of the same warp waits at the one at
// block=64 n=32 -> undecided
KERNEL(one_in_each_side) {
  if (T < n) {
    __syncthreads();
  } else {
    __syncthreads();
  }
  p[T] = 1;
}

// block=64 -> undecided
KERNEL(specialised_warps) {
  if (T < 32) {
    for (int k = 0; k < n; ++k) __syncthreads();
  } else {
    for (int k = 0; k < n; ++k) __syncthreads();
  }
  p[T] = 1;
}

// block=128 -> clean
KERNEL(producer_and_consumer) {
  if (T < 64) {
    asm volatile("bar.arrive 1, 128;");
  } else {
    asm volatile("bar.sync 1, 128;");
  }
  asm volatile("bar.sync %0, 64;" ::"r"(2 + T / 64));
  __syncthreads();
}

// block=128 -> error for 64 threads, but 32 come
KERNEL(count_not_reached) {
  if (T < 32) asm volatile("bar.sync 1, 64;");
  __syncthreads();
}

// block=64 -> error thread 8 skips it
KERNEL(guarded_instruction) {
  asm volatile("{ .reg .pred p; setp.lt.s32 p, %0, 8; @p bar.sync 0; }" ::"r"(T));
  p[T] = 1;
}

// block=64 n=2000000000 -> clean
KERNEL(long_loop) {
  for (int k = 0; k < n; ++k) __syncthreads();
}

// block=64 -> error names lanes 16-31 of its warp
KERNEL(half_a_warp) {
  int v = p[T];
  if (T < 16) v = __shfl_xor_sync(kAll, v, 1);
  p[T] = v;
}

// block=64 -> clean
KERNEL(lanes_meet_in_both_sides) {
  if (T % 2 == 0) {
    p[T] = __ballot_sync(kAll, p[0]);
  } else {
    p[T] = __ballot_sync(kAll, p[1]);
  }
  p[T] += 1;
}

// block=64 -> undecided
KERNEL(lanes_shuffle_in_both_sides) {
  if (T % 2 == 0) {
    p[T] = __shfl_xor_sync(kAll, p[0], 1);
  } else {
    p[T] = __shfl_xor_sync(kAll, p[1], 1);
  }
}

// block=48 -> error which the block does not have
// block=64 -> clean
// -> undecided
KERNEL(partial_warp) {
  __shared__ int sums[2];
  const int sum = warp_sum(p[T]);
  if (T % 32 == 0) sums[T / 32] = sum;
}

// block=64 grid=2 n=100 -> error which does not take part
// block=64 grid=2 n=96 -> clean
// block=64 -> undecided
KERNEL(returns_before_reduction) {
  if (I >= n) return;
  int v = p[I];
  for (int by = 16; by > 0; by /= 2) {
    const int other = __shfl_xor_sync(kAll, v, by);
    if (other > v) v = other;
  }
  p[I] = v;
}

// block=32 -> undecided
KERNEL(undefined_values_thrown_away) {
  if (T >= 8) return;
  int v = p[T];
  for (int by = 4; by > 0; by /= 2) v += __shfl_down_sync(0xff, v, by);
  const int next = __shfl_down_sync(0xff, p[T], 1);
  if (T == 0) p[0] = v;
  if (T + 1 < p[9]) p[T] = next;
  p[T] = T < 7 ? next : 0;
}

// block=32,4 -> clean
KERNEL(a_row_for_each_warp) {
  if (blockIdx.x * 4 + threadIdx.y >= n) return;
  p[T] = warp_sum(p[T]);
}

// block=64 n=40 -> clean
KERNEL(active_lanes) {
  if (T < n) p[T] = __ballot_sync(__activemask(), p[T]);
  p[T] += 1;
}

// block=128 -> clean
KERNEL(tiles) {
  const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  if (tile.meta_group_rank() % 2 == 0) {
    p[T] = cg::reduce(tile, p[T], cg::plus<int>()) + tile.shfl_down(p[T], 1);
    tile.sync();
  }
  cg::this_grid().sync();
}

// block=128 n=128 -> clean
// block=128 n=64 -> error thread 64 skips it
KERNEL(block_primitives) {
  __shared__ cub::BlockReduce<int, 128>::TempStorage reduce;
  __shared__ cub::BlockScan<int, 128>::TempStorage scan;
  int v = p[T];
  if (T < n) v = cub::BlockReduce<int, 128>(reduce).Sum(v);
  cub::BlockScan<int, 128>(scan).ExclusiveSum(v, v);
  p[T] = v;
}

// block=48 -> clean
KERNEL(block_primitive_with_partial_warp) {
  __shared__ cub::BlockReduce<float, 48>::TempStorage reduce;
  const float sum = cub::BlockReduce<float, 48>(reduce).Sum(p[T]);
  if (T == 0) p[0] = sum;
}

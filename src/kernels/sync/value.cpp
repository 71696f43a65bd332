#include "kernels/sync/value.h"

namespace cuda_doctor::lockstep {
namespace {

bool is_same_value(const Value& a, const Value& b) {
  return a.is == b.is && a.identity == b.identity && a.bits == b.bits && a.each == b.each;
}

std::uint64_t either_base(std::uint64_t a, std::uint64_t b) {
  return a == 0 || b == 0 || a == b ? a | b : kAnyLocal;
}

// A value is bad only where every way that the thread may have taken makes it so.
BadReads surely_bad(const Confluence& ways, const BadReads& a, const BadReads& b) {
  if (a == b) return a;
  std::vector<BadRead> reads(ways.thread_count);
  bool any = false;
  (ways.threads_a | ways.threads_b).for_each([&](int thread) {
    const BadRead in_a = a ? (*a)[thread] : BadRead();
    const BadRead in_b = b ? (*b)[thread] : BadRead();
    if (ways.threads_a.has(thread) && in_a.shuffle == 0) return;
    if (ways.threads_b.has(thread) && in_b.shuffle == 0) return;
    reads[thread] = ways.threads_a.has(thread) ? in_a : in_b;
    any = true;
  });
  return any ? std::make_shared<const std::vector<BadRead>>(std::move(reads)) : nullptr;
}

bool agree(const Value& a, const Value& b, const ThreadSet& threads) {
  if (!a.each && !b.each) return a.bits == b.bits || !threads.any();
  bool equal = true;
  threads.for_each([&](int thread) { equal = equal && a.at(thread) == b.at(thread); });
  return equal;
}

}  // namespace

Value Value::of(std::vector<std::uint64_t> each) {
  if (std::ranges::adjacent_find(each, std::not_equal_to()) == each.end()) return of(each[0]);
  return {.is = Is::known,
          .each = std::make_shared<const std::vector<std::uint64_t>>(std::move(each))};
}

Value Value::unknown(Doubt doubt) {
  static thread_local std::uint32_t made = 0;
  return {.is = Is::unknown, .identity = ++made, .doubt = doubt};
}

std::uint64_t Value::local_base(const ThreadSet& threads) const {
  if (!each) return is_local_address(bits) ? bits : 0;
  const std::uint64_t first = at(threads.lowest());
  if (!is_local_address(first)) return 0;
  return doubt_among(threads).spread == Spread::block ? first : kAnyLocal;
}

Doubt Value::doubt_among(const ThreadSet& threads) const {
  if (!is_known()) return doubt;
  if (!each) return {};
  Spread spread = Spread::block;
  const std::uint64_t in_block = at(threads.lowest());
  for (int warp = 0; warp < std::ssize(threads.warps); ++warp) {
    std::uint32_t rest = threads.warps[warp];
    if (rest == 0) continue;
    const std::uint64_t* const lanes = each->data() + warp * kLanes;
    const std::uint64_t in_warp = lanes[std::countr_zero(rest)];
    if (in_warp != in_block) spread = Spread::warp;
    for (; rest != 0; rest &= rest - 1) {
      if (lanes[std::countr_zero(rest)] != in_warp) return {Spread::thread};
    }
  }
  return {spread};
}

ThreadSet Value::where_set(const ThreadSet& threads) const {
  if (!each) return bits != 0 ? threads : ThreadSet();
  ThreadSet set;
  threads.for_each([&](int thread) {
    if ((*each)[thread] != 0) set.add(thread);
  });
  return set;
}

void Value::depend_on(const Value& source, const ThreadSet& threads) {
  if (doubt.spread != Spread::thread || !source.is_known()) {
    doubt = doubt | source.doubt_among(threads);
  }
  bits = either_base(bits, source.local_base(threads));
  points_to_shared = points_to_shared || source.points_to_shared;
  if (source.bad_reads) bad_reads = either_bad(bad_reads, source.bad_reads);
}

Spread spread_of_part(const ThreadSet& part, const ThreadSet& whole) {
  if (part == whole || !part.any()) return Spread::block;
  return (part.whole_warps() & whole) == part ? Spread::warp : Spread::thread;
}

BadReads either_bad(const BadReads& a, const BadReads& b) {
  if (!a || !b || a == b) return a ? a : b;
  std::vector<BadRead> reads = *a;
  for (std::size_t thread = 0; thread < reads.size(); ++thread) {
    if (reads[thread].shuffle == 0) reads[thread] = (*b)[thread];
  }
  return std::make_shared<const std::vector<BadRead>>(std::move(reads));
}

bool Confluence::merge(Value& a, const Value& b) const {
  if (b.is == Value::Is::unset || is_same_value(a, b)) return false;
  if (a.is == Value::Is::unset) {
    a = b;
    return true;
  }
  if (a.is_known() && b.is_known() && agree(a, b, threads_a & threads_b)) {
    if (threads_a == threads_b) return false;
    std::vector<std::uint64_t> each = a.each ? *a.each : std::vector(thread_count, a.bits);
    threads_b.for_each([&](int thread) { each[thread] = b.at(thread); });
    a = Value::of(std::move(each));
    return false;
  }
  Value merged = Value::unknown(choice);
  merged.depend_on(a, threads_a);
  merged.depend_on(b, threads_b);
  merged.bad_reads = either_bad(surely_bad(*this, a.bad_reads, b.bad_reads), bad_choice);
  const bool says_less = a.is_known() || merged.doubt != a.doubt || merged.bits != a.bits;
  a = std::move(merged);
  return says_less;
}

}  // namespace cuda_doctor::lockstep

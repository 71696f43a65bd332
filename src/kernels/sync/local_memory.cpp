#include "kernels/sync/local_memory.h"

#include "kernels/sync/arithmetic.h"

namespace cuda_doctor::lockstep {
namespace {

int bits_between(std::uint64_t begin, std::uint64_t end) {
  return 8 * static_cast<int>(end - begin);
}

}  // namespace

std::vector<LocalMemory::Cell>::const_iterator LocalMemory::first_after(
    std::uint64_t address) const {
  return std::ranges::upper_bound(cells_, address, {}, &Cell::end);
}

std::optional<Value> LocalMemory::load(std::uint64_t address, int size, const ThreadSet& threads,
                                       int thread_count) const {
  const std::uint64_t end = address + size;
  auto cell = first_after(address);
  if (cell != cells_.end() && cell->begin == address && cell->end == end) return cell->value;
  const Operation shift{.code = Code::shift_left, .bits = 64, .result_bits = 64};
  const Operation join{.code = Code::bit_or, .bits = 64, .result_bits = 64};
  Value whole = Value::of(0);
  for (std::uint64_t at = address; at < end; at = cell++->end) {
    if (cell == cells_.end() || cell->begin > at) return std::nullopt;
    Value piece = field_of(cell->value, bits_between(cell->begin, at),
                           bits_between(at, std::min(end, cell->end)), false);
    const Value distance = Value::of(bits_between(address, at));
    piece = calculate(shift, std::array<const Value*, 2>{&piece, &distance}, threads, thread_count);
    whole = calculate(join, std::array<const Value*, 2>{&whole, &piece}, threads, thread_count);
  }
  return whole;
}

void LocalMemory::forget(std::uint64_t begin, std::uint64_t end) {
  const auto first = first_after(begin);
  const auto last =
      std::find_if(first, cells_.cend(), [&](const Cell& cell) { return cell.begin >= end; });
  if (first == last) return;
  std::vector<Cell> remains;
  if (first->begin < begin) {
    remains.push_back(
        {first->begin, begin, field_of(first->value, 0, bits_between(first->begin, begin), false)});
  }
  if (const Cell& cut = *(last - 1); cut.end > end) {
    remains.push_back(
        {end, cut.end,
         field_of(cut.value, bits_between(cut.begin, end), bits_between(end, cut.end), false)});
  }
  cells_.insert(cells_.erase(first, last), remains.begin(), remains.end());
}

void LocalMemory::store(std::uint64_t address, int size, Value value) {
  const auto same = cells_.begin() + (first_after(address) - cells_.cbegin());
  if (same != cells_.end() && same->begin == address && same->end == address + size) {
    same->value = std::move(value);
    return;
  }
  forget(address, address + size);
  cells_.insert(first_after(address), {address, address + size, std::move(value)});
}

bool LocalMemory::holds_local_address(std::uint64_t begin, std::uint64_t end,
                                      const ThreadSet& threads) const {
  return std::any_of(first_after(begin), first_after(end),
                     [&](const Cell& cell) { return cell.value.local_base(threads) != 0; });
}

bool LocalMemory::merge(const LocalMemory& other, const Confluence& ways) {
  bool says_less = false;
  auto twin = other.cells_.begin();
  auto kept = cells_.begin();
  for (Cell& cell : cells_) {
    while (twin != other.cells_.end() && twin->begin < cell.begin) ++twin;
    if (twin == other.cells_.end() || twin->begin != cell.begin || twin->end != cell.end) {
      says_less = true;
      continue;
    }
    says_less = ways.merge(cell.value, twin->value) || says_less;
    if (&*kept != &cell) *kept = std::move(cell);
    ++kept;
  }
  cells_.erase(kept, cells_.end());
  return says_less;
}

}  // namespace cuda_doctor::lockstep

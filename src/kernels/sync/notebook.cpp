#include "kernels/sync/notebook.h"

namespace cuda_doctor::lockstep {

Spot Notebook::spot_of(Spot call, const Routine& routine, const Operation& operation) {
  const auto [entry, is_new] = numbers_.try_emplace({call, &operation}, spots_.size());
  if (is_new) spots_.push_back({call, &routine, &operation});
  return entry->second;
}

Site Notebook::site_of(Spot spot) const {
  const bool is_of_warp = is_warp_operation(operation_at(spot).code);
  while (!operation_at(spot).is_users && spots_[spot].call != kNone) spot = spots_[spot].call;
  return {&operation_at(spot), is_of_warp};
}

std::set<Site> Notebook::all_sites() const {
  std::set<Site> sites;
  for (const Routine* routine : routines_reached(kernel_)) {
    if ((routine->effects & kMeets) == 0) continue;
    for (const Operation& operation : routine->operations) {
      if (!operation.is_users && routine != &kernel_) continue;
      const Effects effects =
          operation.callee ? operation.callee->library_effects : routine->effects_of(operation);
      if ((effects & (kHasBarrier | kHidesCode)) != 0) sites.insert({&operation, false});
      if ((effects & kHasWarpOperation) != 0) sites.insert({&operation, true});
    }
  }
  return sites;
}

bool Notebook::is_tangled(Spot branch) const {
  if (branch == kNone) return false;
  const auto [entry, is_new] = tangled_.try_emplace(&operation_at(branch));
  if (is_new) entry->second = ways_share_work(*spots_[branch].routine, operation_at(branch));
  return entry->second;
}

std::vector<Location> Notebook::places_of(Spot spot) const {
  std::vector<Location> places;
  for (; spot != kNone; spot = spots_[spot].call) {
    const auto more = program_.users_places(*spots_[spot].routine, operation_at(spot).place);
    places.insert(places.end(), more.begin(), more.end());
  }
  return places;
}

std::optional<Location> Notebook::place_of(Spot spot) const {
  const std::vector<Location> places = places_of(spot);
  return places.empty() ? std::nullopt : std::optional(places[0]);
}

Inputs Notebook::input_for(const ArgumentValue& part) {
  const auto index = std::ranges::find(arguments_, part) - arguments_.begin();
  if (kFirstArgumentBit + index >= 64) return kData;
  if (index == std::ssize(arguments_)) arguments_.push_back(part);
  return Inputs{1} << (kFirstArgumentBit + index);
}

std::vector<ArgumentValue> Notebook::arguments_in(Inputs inputs) const {
  std::vector<ArgumentValue> parts;
  for (std::size_t index = 0; index < arguments_.size(); ++index) {
    if ((inputs >> (kFirstArgumentBit + index) & 1) != 0) parts.push_back(arguments_[index]);
  }
  std::ranges::sort(parts);
  return parts;
}

}  // namespace cuda_doctor::lockstep

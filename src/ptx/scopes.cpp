#include "ptx/scopes.h"

#include <algorithm>

namespace cuda_doctor::ptx {

void Scopes::close() {
  for (; declared_.size() > starts_.back(); declared_.pop_back()) declared_.back()->pop_back();
  starts_.pop_back();
}

void Scopes::declare(std::string_view name, Operand::Kind kind, int index, int numbered) {
  std::vector<Meaning>& meanings = meanings_[name];
  meanings.push_back({kind, index, numbered, declared_.size()});
  declared_.push_back(&meanings);
}

const Scopes::Meaning* Scopes::find(std::string_view name, int number) const {
  const auto named = meanings_.find(name);
  if (named == meanings_.end()) return nullptr;
  const auto found = std::find_if(named->second.rbegin(), named->second.rend(), [&](auto& meaning) {
    return number == kNone ? meaning.numbered == kNone : number < meaning.numbered;
  });
  return found == named->second.rend() ? nullptr : &*found;
}

Operand Scopes::resolve(std::string_view name) const {
  constexpr int kLargestScale = 10'000'000;
  std::size_t stem = name.size();
  int number = 0;
  for (int scale = 1; stem > 0 && scale <= kLargestScale; scale *= 10, --stem) {
    if (name[stem - 1] < '0' || name[stem - 1] > '9') break;
    number += (name[stem - 1] - '0') * scale;
  }
  const Meaning* single = find(name, kNone);
  const Meaning* numbered = stem < name.size() ? find(name.substr(0, stem), number) : nullptr;
  if (numbered != nullptr && (single == nullptr || numbered->order > single->order)) {
    return {.kind = numbered->kind, .index = numbered->index + number, .name = name};
  }
  if (single != nullptr) return {.kind = single->kind, .index = single->index, .name = name};
  return {.kind = Operand::Kind::symbol, .name = name};
}

}  // namespace cuda_doctor::ptx

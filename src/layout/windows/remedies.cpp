#include "layout/windows/remedies.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <set>

#include "layout/difference.h"
#include "layout/hazards.h"
#include "layout/members.h"
#include "layout/type_names.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr std::size_t kMostFixes = 3;
constexpr std::size_t kMostMembersMoved = 4;

constexpr std::string_view kEmptyBasesMacro = R"(#ifdef _MSC_VER
#define EMPTY_BASES __declspec(empty_bases)
#else
#define EMPTY_BASES
#endif)";

// Changes one class, and returns whether there was anything to change.
using ClassEdit = std::function<bool(const TypeGraph&, Record&, ClassTraits&)>;

struct Remedy {
  std::string cause;
  std::string summary;  // `{}` stands for the classes that were changed
  ClassEdit edit;
  bool edits_parts = false;  // as well as the class itself
  std::string_view code;
};

bool is_inherited(const Field& field) {
  return field.role != Field::Role::member;
}

// An edit of each field for which `change` returns true.
ClassEdit field_edit(const std::function<bool(const TypeGraph&, Field&)>& change) {
  return [=](const TypeGraph& graph, Record& record, ClassTraits& /*traits*/) {
    bool changed = false;
    for (Field& field : record.fields) changed = change(graph, field) || changed;
    return changed;
  };
}

bool mark_empty_bases(const TypeGraph& /*graph*/, Record& record, ClassTraits& traits) {
  return std::ranges::count_if(record.fields, is_inherited) > 1 &&
         !std::exchange(traits.attributes.has_empty_bases, true);
}

bool drop_empty_bases(const TypeGraph& graph, Record& record, ClassTraits& /*traits*/) {
  return std::erase_if(record.fields, [&](const Field& field) {
           const bool is_base = field.role == Field::Role::base;
           return is_base && is_empty_record(graph, graph[field.type.record]) &&
                  !is_polymorphic(graph, graph[field.type.record]);
         }) > 0;
}

bool drop_virtual_functions(const TypeGraph& /*graph*/, Record& record, ClassTraits& /*traits*/) {
  return !std::exchange(record.virtual_functions, {}).empty();
}

bool drop_overlap(const TypeGraph& /*graph*/, Record& /*record*/, ClassTraits& traits) {
  constexpr auto kNone = LayoutAttributes::Overlap::none;
  bool changed = false;
  for (auto& [name, member] : traits.members)
    changed = std::exchange(member.overlap, kNone) != kNone || changed;
  return changed;
}

bool drop_packing(const TypeGraph& /*graph*/, Record& /*record*/, ClassTraits& traits) {
  bool changed = std::exchange(traits.packing, 0) > 0;
  changed = std::exchange(traits.attributes.is_packed, false) || changed;
  for (auto& [name, member] : traits.members)
    changed = std::exchange(member.is_packed, false) || changed;
  return changed;
}

bool widen_bit_fields(const TypeGraph& /*graph*/, Record& record, ClassTraits& /*traits*/) {
  bool changed = std::erase_if(record.fields, [](const Field& field) {
                   return field.name.empty() && field.type.is_scalar();
                 }) > 0;
  for (Field& field : record.fields) changed = std::exchange(field.bit_width, 0) > 0 || changed;
  return changed;
}

bool use_offset(const TypeGraph& /*graph*/, Field& field) {
  if (field.type.kind != TypeUse::Kind::member_pointer) return false;
  field.type.kind = TypeUse::Kind::integer;
  field.type.name = "int";
  return true;
}

bool inherit_plainly(const TypeGraph& /*graph*/, Field& field) {
  if (field.role != Field::Role::virtual_base) return false;
  field.role = Field::Role::base;
  return true;
}

bool hold_base(const TypeGraph& graph, Field& field) {
  if (field.role != Field::Role::base || is_empty_record(graph, graph[field.type.record]))
    return false;
  field.role = Field::Role::member;
  field.name = fmt::format("base {}", field.type.record);
  return true;
}

// Another order can hide several kinds of fault, so it names no cause.
void add_reorderings(const Record& faulty, std::vector<Remedy>& remedies) {
  const auto first = std::ranges::find_if_not(faulty.fields, is_inherited);
  std::size_t moved = 0;
  for (auto field = first; field != faulty.fields.end() && moved < kMostMembersMoved; ++field) {
    if (field == first || field->name.empty() || field->type.count == 0 || faulty.is_union)
      continue;
    ++moved;
    const auto move_up = [name = field->name](const TypeGraph& /*graph*/, Record& record,
                                              ClassTraits& /*traits*/) {
      std::stable_partition(record.fields.begin(), record.fields.end(), [&](const Field& other) {
        return is_inherited(other) || other.name == name;
      });
      return true;
    };
    remedies.push_back(
        {"", fmt::format("Make {} the first member of {{}}.", field->name), move_up});
  }
}

// The least change first.
std::vector<Remedy> remedies_for(const Skeleton& skeleton) {
  const Record& faulty = skeleton.graph.back();
  const char* several =
      "several bases, of which MSVC keeps the empty ones apart and device code does not";
  const char* mark = "Mark {} __declspec(empty_bases) under MSVC, with this macro before the name.";
  std::vector<Remedy> remedies = {
      {several, mark, mark_empty_bases, false, kEmptyBasesMacro},
      {several, mark, mark_empty_bases, true, kEmptyBasesMacro},
      {"a pointer to a member, which has another size under MSVC",
       "Replace the pointer to a member in {} by an offset or an index.", field_edit(use_offset),
       true},
      {"[[no_unique_address]], which MSVC ignores or applies in its own way",
       "Remove [[no_unique_address]] from {}, at least under MSVC.", drop_overlap, true}};
  add_reorderings(faulty, remedies);
  const bool shares_base = std::ranges::count(hazards_of(skeleton.graph, faulty),
                                              Hazard::first_member_shares_empty_base) > 0;
  remedies.insert(remedies.end(),
                  {{"a virtual base, which MSVC finds through a pointer of its own",
                    "Inherit without `virtual` in {}.", field_edit(inherit_plainly), true},
                   {shares_base ? "a first member with the same empty base, which device code "
                                  "moves away from it and MSVC does not"
                                : "an empty base, which MSVC places by other rules",
                    "Remove the empty bases of {}.", drop_empty_bases},
                   {"virtual functions, whose table pointer MSVC places and pads by other rules",
                    "Remove the virtual functions of {}.", drop_virtual_functions, true},
                   {"packing, which MSVC does not apply to explicit alignment, or to bit-fields in "
                    "the same way",
                    "Remove the packing of {}.", drop_packing, true},
                   {"bit-fields, which MSVC aligns by other rules here",
                    "Replace the bit-fields of {} by whole members.", widen_bit_fields, true},
                   {"a base whose end MSVC pads by other rules",
                    "Make members of the bases of {} that hold data.", field_edit(hold_base)}});
  return remedies;
}

// Changes only the user's own classes. Nothing if none of them has what the remedy removes.
std::optional<Fix> apply_remedy(const Remedy& remedy, Skeleton& skeleton) {
  std::vector<std::string> changed;
  for (std::size_t index = remedy.edits_parts ? 0 : skeleton.graph.size() - 1;
       index < skeleton.graph.size(); ++index) {
    Record& record = skeleton.graph[index];
    if (record.in_own_file && remedy.edit(skeleton.graph, record, skeleton.traits[index])) {
      changed.push_back(simple_name(record.name));
    }
  }
  if (changed.empty()) return std::nullopt;
  return Fix{replace_all(remedy.summary, "{}", list_some(changed, changed.size())), true,
             std::string(remedy.code)};
}

struct Trials {
  std::vector<Skeleton> skeletons;
  std::vector<std::pair<std::size_t, Advice>> advice;  // in step, with the faulty class's index
};

void add_single_trials(const Skeleton& faulty, std::size_t index, Trials& trials) {
  for (const Remedy& remedy : remedies_for(faulty)) {
    Skeleton changed = faulty;
    if (const std::optional<Fix> fix = apply_remedy(remedy, changed)) {
      trials.skeletons.push_back(std::move(changed));
      trials.advice.emplace_back(index, Advice{remedy.cause, {*fix}});
    }
  }
}

// For a class with two faults.
void add_double_trials(const Skeleton& faulty, std::size_t index, Trials& trials) {
  const std::vector<Remedy> remedies = remedies_for(faulty);
  for (auto first = remedies.begin(); first != remedies.end(); ++first) {
    Skeleton once = faulty;
    const std::optional<Fix> fix = first->cause.empty() ? std::nullopt : apply_remedy(*first, once);
    if (!fix) continue;
    for (auto second = first + 1; second != remedies.end(); ++second) {
      Skeleton twice = once;
      const std::optional<Fix> more =
          second->cause.empty() ? std::nullopt : apply_remedy(*second, twice);
      if (!more) continue;
      trials.skeletons.push_back(std::move(twice));
      trials.advice.emplace_back(
          index, Advice{fmt::format("{}; and {}", first->cause, second->cause),
                        {{fmt::format("{} {}", fix->summary, more->summary), true, fix->code}}});
    }
  }
}

// Of those with one cause, only the first that works is kept.
void keep_what_works(const Trials& trials, const RecordDumper& dump, std::vector<Advice>& advice) {
  const auto on_host = lay_out(trials.skeletons, Abi::msvc, dump);
  const auto on_device = lay_out(trials.skeletons, Abi::windows_device, dump);
  std::set<std::pair<std::size_t, std::string>> causes;
  for (std::size_t trial = 0; trial < trials.advice.size(); ++trial) {
    const auto& [index, tried] = trials.advice[trial];
    if (first_difference(on_host[trial].back(), on_device[trial].back()) ||
        advice[index].fixes.size() == kMostFixes || !causes.emplace(index, tried.cause).second) {
      continue;
    }
    if (advice[index].cause.empty()) advice[index].cause = tried.cause;
    advice[index].fixes.push_back(tried.fixes[0]);
  }
}

}  // namespace

std::vector<Advice> try_remedies(const std::vector<Skeleton>& faulty, const RecordDumper& dump) {
  std::vector<Advice> advice(faulty.size());
  for (const auto add_trials : {add_single_trials, add_double_trials}) {
    Trials trials;
    for (std::size_t index = 0; index < faulty.size(); ++index) {
      if (advice[index].fixes.empty()) add_trials(faulty[index], index, trials);
    }
    keep_what_works(trials, dump, advice);
  }
  return advice;
}

}  // namespace cuda_doctor

#include "layout/windows/windows_comparison.h"

#include <fmt/format.h>

#include <algorithm>

#include "layout/difference.h"
#include "layout/members.h"
#include "layout/mismatch.h"
#include "layout/type_names.h"
#include "layout/windows/definitions.h"
#include "layout/windows/member_pointers.h"
#include "layout/windows/remedies.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// One template can have hundreds of instances, and each fix is tried on each.
constexpr std::size_t kMostRemedied = 50;

// A class that `record` holds, at any depth, and of which `is_it` is true.
std::optional<int> held_class(const TypeGraph& graph, int record,
                              const std::function<bool(int)>& is_it) {
  std::set<int> seen;
  for (std::vector<int> pending = {record}; !pending.empty();) {
    const Record& holder = graph[pending.back()];
    pending.pop_back();
    for (const Field& field : holder.fields) {
      if (!field.type.is_record_value() || !seen.insert(field.type.record).second) continue;
      if (is_it(field.type.record)) return field.type.record;
      pending.push_back(field.type.record);
    }
  }
  return std::nullopt;
}

// The method's check of itself: laid out for this machine, a skeleton must give what the host
// compiler really made of the class. If it does not, it lacks something.
void doubt_unfaithful(const Skeleton& compiled, const std::vector<Layout>& modelled,
                      Skeleton& windows) {
  for (std::size_t index = 0; index < modelled.size(); ++index) {
    const Record& record = compiled.graph[index];
    std::string& unknown = windows.traits[index].unknown;
    if (unknown.empty() && first_difference(layout_of(compiled.graph, record), modelled[index])) {
      unknown = fmt::format("clang does not reproduce the layout that {} has here",
                            abbreviate(record.name, 80));
    }
  }
}

void doubt_msvc_overlap(Skeleton& windows) {
  for (ClassTraits& traits : windows.traits) {
    for (const auto& [name, member] : traits.members) {
      if (member.overlap == LayoutAttributes::Overlap::msvc)
        traits.unknown = "[[msvc::no_unique_address]] needs clang 18 or later";
    }
  }
}

// A class that holds an unknown one is unknown for the same reason.
void spread_doubts(Skeleton& windows) {
  for (std::size_t index = 0; index < windows.graph.size(); ++index) {
    for (const Field& field : windows.graph[index].fields) {
      if (!field.type.is_record_value() || windows.traits[field.type.record].unknown.empty())
        continue;
      windows.traits[index].unknown = windows.traits[field.type.record].unknown;
    }
  }
}

// The skeleton for Windows, with the doubts about each class.
Skeleton windows_skeleton(Skeleton compiled, const WindowsComparison::Clang& clang) {
  std::set<std::string, std::less<>> names;
  for (Record& record : compiled.graph) {
    names.insert(simple_name(record.name));
    record.location.file = clang.real_path(record.location.file);
  }
  const SourceOutline here = clang.outline(Abi::this_machine, names);
  Skeleton windows = as_defined_for_windows(compiled, here, clang.outline(Abi::msvc, names));
  doubt_unfaithful(compiled,
                   lay_out({as_defined_here(compiled, here)}, Abi::this_machine, clang.dump)[0],
                   windows);
  if (!clang.knows_msvc_overlap) doubt_msvc_overlap(windows);
  spread_doubts(windows);
  return windows;
}

bool is_users_concern(const CrossingType& type) {
  return !type.is_library || type.is_own_parameter;
}

}  // namespace

void WindowsComparison::add(const Comparison& comparison, const Stub& stub,
                            const std::string& arch) {
  for (const HostClass& host : comparison.classes) {
    CrossingType type = comparison.types[host.type];
    if (!is_users_concern(type)) continue;
    if (type.name != kClosureName) {
      types_.try_emplace(maker_.add(host.record), std::move(type));
    } else if (closures_.insert(host.record).second) {
      Record closure{.name = "the lambda",
                     .size = host_.graph[host.record].size,
                     .fields = host.captures,
                     .in_own_file = true};
      types_.try_emplace(maker_.add(std::move(closure)), std::move(type));
    }
  }
  for (const Registration& kernel : stub.kernels) {
    for (const auto& [position, type] :
         member_pointer_parameters(kernel.device_name, host_.graph)) {
      add_member_pointer(type,
                         {"kernel " + function_label(kernel.device_name),
                          fmt::format("parameter {}", position + 1)},
                         arch);
    }
  }
  for (const Registration& variable : stub.variables) {
    const auto root = host_.roots.find(HostQuestions::root_name(variable.device_name));
    if (root != host_.roots.end())
      add_member_pointer(root->second.at(0), {"variable " + demangle(variable.device_name)}, arch);
  }
}

// One that crosses by itself is judged as the only member of a class.
void WindowsComparison::add_member_pointer(const TypeUse& type, std::vector<std::string> path,
                                           const std::string& arch) {
  if (type.kind != TypeUse::Kind::member_pointer) return;
  CrossingType crossing{fmt::format(
      "pointer to a member{} of {}", type.size == 8 ? "" : " function",
      type.owner == kNoRecord ? "a class" : bounded_name(host_.graph[type.owner].name))};
  if (!member_pointers_.insert(crossing.name).second) return;
  Field value{.name = "(value)", .type = {type.kind, type.name, type.size}};
  value.type.owner = type.owner;
  const int index = maker_.add(
      Record{.name = path[0], .size = type.size, .fields = {value}, .in_own_file = true});
  crossing.arch = arch;
  crossing.path = std::move(path);
  types_.emplace(index, std::move(crossing));
}

void WindowsComparison::run(const Clang& clang, WindowsFacts& facts,
                            std::vector<NotChecked>& gaps) {
  if (types_.empty()) return;
  const Skeleton windows = windows_skeleton(maker_.finish(), clang);
  const std::vector<Layout> on_host = lay_out({windows}, Abi::msvc, clang.dump)[0];
  const std::vector<Layout> on_device = lay_out({windows}, Abi::windows_device, clang.dump)[0];
  const auto differs = [&](int index) {
    return !is_empty_record(windows.graph, windows.graph[index]) &&
           first_difference(on_host[index], on_device[index]);
  };
  const auto is_unknown_type = [&](int index) {
    return types_.contains(index) && !windows.traits[index].unknown.empty();
  };

  std::set<int> reported;
  std::vector<Skeleton> faulty;
  for (auto& [index, type] : types_) {
    if (is_unknown_type(index)) {
      if (held_class(windows.graph, index, is_unknown_type)) continue;
      gaps.push_back({"the Windows layout of " + subject_of(type), windows.traits[index].unknown});
      continue;
    }
    facts.compared.push_back(type.name);
    if (held_class(windows.graph, index, [&](int held) { return reported.contains(held); }))
      continue;
    // A library's class in it may move its members within the same size.
    const std::optional<int> shown =
        differs(index) ? index : held_class(windows.graph, index, differs);
    if (!shown) continue;
    reported.insert(index);
    if (*shown != index) {
      type.path.push_back("within " + type.name);
      type.name = bounded_name(windows.graph[*shown].name);
      type.key.clear();
    }
    type.host = on_host[*shown];
    type.device = on_device[*shown];
    type.differs = true;
    type.holds_differing_type = false;
    type.first_different_member = first_difference(type.host, type.device).value_or("");
    type.hazards.clear();
    facts.differences.push_back({type});
    if (faulty.size() < kMostRemedied) faulty.push_back(part_of(windows, *shown));
  }
  std::size_t index = 0;
  for (Advice& advice : try_remedies(faulty, clang.dump)) {
    facts.differences[index].cause = std::move(advice.cause);
    facts.differences[index++].fixes = std::move(advice.fixes);
  }
}

}  // namespace cuda_doctor

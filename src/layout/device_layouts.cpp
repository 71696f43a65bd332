#include "layout/device_layouts.h"

#include <fmt/format.h>

#include <algorithm>

#include "layout/type_names.h"

namespace cuda_doctor {

// A member's or variable's type is tried first: unlike a name, it cannot be hidden or ambiguous.
const std::string& LayoutQuestions::alias_of_pair(std::size_t index) {
  if (pair_aliases_.contains(index)) return pair_aliases_[index];
  const TypePair& pair = pairing_.pairs[index];
  std::vector<std::string> spellings;
  if (pair.holder && !alias_of_pair(*pair.holder).empty()) {
    spellings.push_back(Measurement::target_of(Measurement::object(alias_of_pair(*pair.holder)) +
                                               "." + pair.holder_member));
  }
  if (!pair.variable.empty()) spellings.push_back(Measurement::target_of(pair.variable));
  if (const std::string name = spelling_of(source_.graph[pair.device].name); !name.empty()) {
    spellings.push_back("::" + name);
    spellings.push_back((pair.host->is_union ? "union ::" : "struct ::") + name);
  }
  const bool nameable = !spellings.empty() && !pair.is_closure;
  return pair_aliases_[index] = nameable ? measurement_.name_type(spellings) : "";
}

const std::string& LayoutQuestions::alias_of_base(int record) {
  const auto [alias, is_new] = base_aliases_.try_emplace(record);
  if (is_new)
    alias->second = measurement_.name_type({"::" + spelling_of(source_.graph[record].name)});
  return alias->second;
}

std::string LayoutQuestions::member_expression(const std::string& type, const FlatMember& member) {
  std::string object =
      member.in_virtual_base ? Measurement::complete_object(type) : Measurement::object(type);
  if (member.name != member.field->name) {
    for (const int base : member.bases)
      object = fmt::format("(({}&){})", alias_of_base(base), object);
  }
  return fmt::format("{}.{}", object, member.field->name);
}

bool LayoutQuestions::ask_about(std::size_t index, bool in_full) {
  const std::string type = alias_of_pair(index);
  if (type.empty()) return false;
  ask(index, type, in_full,
      [&](const FlatMember& member) { return member_expression(type, member); });
  return true;
}

bool LayoutQuestions::ask_about_replica(std::size_t index) {
  const std::string type = replicas_.alias_of(pairing_.pairs[index].device);
  if (type.empty()) return false;
  ask(index, type, false, [&](const FlatMember& member) {
    return fmt::format("{}.{}", Measurement::object(type), replicas_.path_to(member));
  });
  return true;
}

void LayoutQuestions::ask(std::size_t index, const std::string& type, bool in_full,
                          const std::function<std::string(const FlatMember&)>& expression_of) {
  const TypePair& pair = pairing_.pairs[index];
  AskedType& asked = asked_[index] = {measurement_.ask_size(Measurement::object(type))};
  if (in_full) asked.alignment = measurement_.ask_alignment(type);

  std::map<std::string, FlatMember> on_host;
  for (const FlatMember& member : flat_members(host_, *pair.host)) on_host[member.name] = member;
  for (const FlatMember& member : flat_members(source_.graph, source_.graph[pair.device])) {
    const auto twin = on_host.find(member.name);
    const bool has_twin = twin != on_host.end();
    // A reference has no address of its own, and only the host's graph tells it from a pointer.
    if ((has_twin && twin->second.field->type.is_reference) ||
        (member.in_virtual_base && !in_full)) {
      continue;
    }
    const std::string expression = expression_of(member);
    AskedMember& entry = asked.members.emplace_back(AskedMember{member});
    if (member.field->bit_width > 0) {
      const std::int64_t expected = has_twin ? twin->second.bit_offset : member.bit_offset;
      entry.offset = measurement_.ask_bit_offset(expression, expected / 8);
      continue;
    }
    entry.offset = measurement_.ask_offset(expression);
    if (member.field->type.count > 0) entry.size = measurement_.ask_size(expression);
  }
}

std::map<std::size_t, Layout> LayoutQuestions::layouts_in(std::string_view ptx) const {
  std::map<Measurement::Question, std::int64_t> answers = Measurement::read_answers(ptx);
  std::map<std::size_t, Layout> layouts;
  for (const auto& [index, asked] : asked_) {
    const auto answered = [&](const AskedMember& entry) {
      return answers.contains(entry.offset) || entry.member.in_virtual_base;
    };
    if (!answers.contains(asked.size) || !std::ranges::all_of(asked.members, answered)) continue;
    Layout& layout = layouts[index] = {answers[asked.size]};
    if (asked.alignment) layout.alignment = answers[*asked.alignment];
    for (const AskedMember& entry : asked.members) {
      if (!answers.contains(entry.offset)) continue;
      Member& member = layout.members.emplace_back(member_of(source_.graph, entry.member));
      member.bit_offset = answers[entry.offset] * (member.is_bit_field ? 1 : 8);
      if (entry.size && answers.contains(*entry.size)) member.bit_size = 8 * answers[*entry.size];
    }
  }
  return layouts;
}

}  // namespace cuda_doctor

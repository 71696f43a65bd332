#include "layout/windows/skeleton_layouts.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>

#include "layout/members.h"
#include "layout/type_names.h"
#include "util/error.h"
#include "util/hash.h"

namespace cuda_doctor {
namespace {

// nvcc on Windows embeds a base with its tail padding, which `Whole` fills so that none is reused.
constexpr std::string_view kSkeletonPrelude = R"(
#ifndef _MSC_VER
#define __int8 char
#define __int16 short
#define __int32 int
#define __int64 long long
#endif
using size_t = __SIZE_TYPE__;
struct SingleClass {};
struct OtherClass {};
struct MultipleClass : SingleClass, OtherClass {};
struct VirtualClass : virtual SingleClass {};
struct IncompleteClass;
template <class Class> using MemberPointer = int Class::*;
template <class Class> using MethodPointer = void (Class::*)();
template <class Base, bool = __is_empty(Base)> struct Whole { using Type = Base; };
template <class Base> struct Whole<Base, false> {
  struct Followed : Base { char next; };
  struct Type : Base { char tail[-__builtin_offsetof(Followed, next) % alignof(Base)]; };
};
)";

std::string field_label(int record, std::size_t field) {
  return fmt::format("f{}_{}", record, field);
}

class SkeletonWriter {
 public:
  SkeletonWriter(const Skeleton& skeleton, Abi abi) : skeleton_(skeleton), abi_(abi) {}

  // The classes C0, C1 and so on, and `Widths`, where a member is as wide as the field of its name.
  std::string write() {
    std::string source;
    for (int index = 0; index < std::ssize(skeleton_.graph); ++index) {
      if (const int packing = skeleton_.traits[index].packing; packing > 0)
        source += fmt::format("#pragma pack({})\n", packing);
      source += fmt::format("{0};\n#pragma pack()\nstatic_assert(sizeof(C{1}) >= 0);\n",
                            definition(index, false), index);
    }
    return source +
           fmt::format("struct Widths {{ {}char end; }};\nstatic_assert(sizeof(Widths) > 0);\n",
                       widths_);
  }

 private:
  std::string definition(int index, bool is_anonymous) {
    const Record& record = skeleton_.graph[index];
    const ClassTraits& traits = skeleton_.traits[index];
    std::string bases;
    std::string body = is_anonymous ? "" : functions(index);
    for (std::size_t at = 0; at < record.fields.size(); ++at) {
      const Field& field = record.fields[at];
      if (field.role == Field::Role::member) {
        body += member(index, at, !is_anonymous);
      } else if (field.type.is_record_value()) {
        bases += fmt::format(
            fmt::runtime(abi_ == Abi::windows_device ? "{}{}Whole<C{}>::Type" : "{}{}C{}"),
            bases.empty() ? " : " : ", ", field.role == Field::Role::virtual_base ? "virtual " : "",
            field.type.record);
      }
    }
    return fmt::format(
        "{}{}{} {}{} {{ {}}}", record.is_union ? "union" : "struct",
        abi_ == Abi::msvc && traits.attributes.has_empty_bases ? " __declspec(empty_bases)" : "",
        layout_attributes(traits.attributes.alignment, traits.attributes.is_packed),
        is_anonymous ? "" : fmt::format("C{}", index), bases, body);
  }

  // MSVC's layout depends on which functions override, but not on a destructor that does.
  std::string functions(int index) const {
    const Record& record = skeleton_.graph[index];
    std::string text = skeleton_.traits[index].is_plain_data ? "" : fmt::format("C{}(); ", index);
    std::map<std::string, int> overloads;
    for (const std::string& name : record.virtual_functions) {
      if (name == "~" && inherits_virtual_destructor(record)) continue;
      text += fmt::format("virtual void v{}_{}(); ", hash_of(name), ++overloads[name]);
    }
    return text;
  }

  bool inherits_virtual_destructor(const Record& record) const {
    return std::ranges::any_of(record.fields, [&](const Field& field) {
      if (field.role == Field::Role::member || !field.type.is_record_value()) return false;
      const Record& base = skeleton_.graph[field.type.record];
      return std::ranges::count(base.virtual_functions, "~") > 0 ||
             inherits_virtual_destructor(base);
    });
  }

  std::string spelling(const TypeUse& type) const {
    if (type.pointers > 0) return "void*";
    if (type.is_record_value()) return fmt::format("C{}", type.record);
    if (type.kind == TypeUse::Kind::nothing) return "char";
    return type.name == "long double" && abi_ != Abi::this_machine ? "double" : type.name;
  }

  std::string member(int record, std::size_t at, bool notes_width) {
    const Field& field = skeleton_.graph[record].fields[at];
    const std::string type = spelling(field.type);
    if (field.name.empty()) {
      if (field.type.is_record_value()) return definition(field.type.record, true) + "; ";
      return fmt::format("{} : {}; ", type, field.bit_width);
    }
    std::string declarator = field_label(record, at);
    if (notes_width)
      widths_ += fmt::format("char {}[sizeof({}) * {}]; ", declarator, type, field.type.count);
    if (field.type.rank > 0) declarator += fmt::format("[{}]", field.type.count);
    if (field.bit_width > 0) declarator += fmt::format(" : {}", field.bit_width);
    const std::map<std::string, LayoutAttributes>& members = skeleton_.traits[record].members;
    const LayoutAttributes attributes =
        members.contains(field.name) ? members.at(field.name) : LayoutAttributes();
    return fmt::format("{}{} {}{}; ", overlap_attribute(attributes.overlap), type, declarator,
                       layout_attributes(attributes.alignment, attributes.is_packed));
  }

  // MSVC obeys only its own spelling.
  std::string_view overlap_attribute(LayoutAttributes::Overlap overlap) const {
    using enum LayoutAttributes::Overlap;
    if (abi_ == Abi::msvc) return overlap == msvc ? "[[msvc::no_unique_address]] " : "";
    return overlap == standard || (overlap == msvc && abi_ == Abi::windows_device)
               ? "[[no_unique_address]] "
               : "";
  }

  const Skeleton& skeleton_;
  Abi abi_;
  std::string widths_;
};

// Gives the members of clang's layouts their own names, and their widths.
std::vector<Layout> layouts_in_dump(
    const Skeleton& skeleton, const std::function<const Layout&(const std::string&)>& dumped) {
  const TypeGraph& graph = skeleton.graph;
  std::map<std::string, std::int64_t> widths;
  const std::vector<Member>& ruler = dumped("Widths").members;
  for (std::size_t at = 0; at + 1 < ruler.size(); ++at)
    widths[ruler[at].name] = ruler[at + 1].bit_offset - ruler[at].bit_offset;
  std::map<const Field*, std::string> labels;
  std::vector<Layout> layouts;
  for (int index = 0; index < std::ssize(graph); ++index) {
    for (std::size_t at = 0; at < graph[index].fields.size(); ++at)
      labels[&graph[index].fields[at]] = field_label(index, at);
    const Layout& whole = dumped(fmt::format("C{}", index));
    // A base that is inherited twice has its members twice.
    std::map<std::string, std::deque<std::int64_t>> offsets;
    for (const Member& member : whole.members) offsets[member.name].push_back(member.bit_offset);
    Layout& layout = layouts.emplace_back(Layout{whole.size, whole.alignment});
    for (const FlatMember& flat : flat_members(graph, graph[index])) {
      const std::string& label = labels[flat.field];
      if (offsets[label].empty())
        throw Error("clang did not place {} in {}", flat.name, graph[index].name);
      Member& member = layout.members.emplace_back(member_of(graph, flat));
      member.bit_offset = offsets[label].front();
      offsets[label].pop_front();
      if (!member.is_bit_field) member.bit_size = widths[label];
      if (flat.field->type.kind == TypeUse::Kind::member_pointer) member.type = "member pointer";
    }
  }
  return layouts;
}

}  // namespace

std::vector<std::vector<Layout>> lay_out(const std::vector<Skeleton>& skeletons, Abi abi,
                                         const RecordDumper& dump) {
  if (skeletons.empty()) return {};
  std::string source(kSkeletonPrelude);
  for (std::size_t index = 0; index < skeletons.size(); ++index) {
    source += fmt::format("namespace n{} {{\n{}}}\n", index,
                          SkeletonWriter(skeletons[index], abi).write());
  }
  std::map<std::string, Layout> dumped;
  for (auto& [name, layout] : read_record_layouts(dump(abi, source)))
    dumped[name] = std::move(layout);
  std::vector<std::vector<Layout>> layouts;
  layouts.reserve(skeletons.size());
  for (std::size_t index = 0; index < skeletons.size(); ++index) {
    layouts.push_back(
        layouts_in_dump(skeletons[index], [&](const std::string& name) -> const Layout& {
          const auto found = dumped.find(fmt::format("n{}::{}", index, name));
          if (found == dumped.end()) throw Error("clang's list of layouts was not understood");
          return found->second;
        }));
  }
  return layouts;
}

}  // namespace cuda_doctor

#include "layout/windows/definitions.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "layout/type_names.h"
#include "layout/windows/member_outline.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

const MemberOutline* member_named(const ClassOutline& outline, const std::string& name) {
  const auto found = std::ranges::find(outline.members, name, &MemberOutline::name);
  return found == outline.members.end() ? nullptr : &*found;
}

bool is_anonymous_member(const Field& field) {
  return field.role == Field::Role::member && field.name.empty() && field.type.is_record_value();
}

bool declares_every_member(const ClassOutline& outline, const Record& record) {
  return std::ranges::count_if(outline.members, &MemberOutline::is_anonymous_class) ==
             std::ranges::count_if(record.fields, is_anonymous_member) &&
         std::ranges::all_of(record.fields, [&](const Field& field) {
           return field.name.empty() || member_named(outline, field.name) != nullptr;
         });
}

// The definition that is nearest to the record's place. Windows may have its own in another file.
const ClassOutline* outline_of(const Record& record, const SourceOutline& source,
                               bool in_any_file) {
  const std::string name = simple_name(record.name);
  const auto remoteness = [&](const ClassOutline& outline) {
    return std::tuple(outline.location.file != record.location.file, outline.name != name,
                      std::abs(outline.location.line - record.location.line),
                      !declares_every_member(outline, record));
  };
  const ClassOutline* nearest = nullptr;
  for (const ClassOutline& outline : source.classes) {
    const bool is_in_file = outline.location.file == record.location.file;
    const bool may_be_it =
        outline.name.empty()
            ? is_in_file && !record.fields.empty() && declares_every_member(outline, record)
            : outline.name == name && (is_in_file || in_any_file);
    if (may_be_it && (nearest == nullptr || remoteness(outline) < remoteness(*nearest)))
      nearest = &outline;
  }
  return nearest;
}

std::string alias_in(const SourceOutline& source, const std::string& name) {
  const auto found = source.aliases.find(name);
  return found == source.aliases.end() ? "" : found->second;
}

// How a skeleton spells a scalar that the source writes so; empty if that is not known.
std::string scalar_spelling(const SourceOutline& source, std::string type) {
  static const RE2 kSized(R"((?:.*:: )?u?int(8|16|32|64)_t)", RE2::Latin1);
  constexpr int kMostAliases = 8;
  for (int step = 0; step < kMostAliases && !is_fundamental_type(type); ++step) {
    if (int bits = 0; RE2::FullMatch(type, kSized, &bits)) return integer_of_size(bits / 8);
    if (type == "size_t" || type.ends_with(":: size_t")) return "size_t";
    type = alias_in(source, type);
  }
  return is_fundamental_type(type) ? type : "";
}

// A member that the debug information does not have, as far as its text tells.
std::optional<Field> field_from_text(const MemberOutline& member, const SourceOutline& source) {
  Field field{.name = member.name, .bit_width = member.bit_width};
  field.type = {TypeUse::Kind::integer,
                member.is_pointer ? "void" : scalar_spelling(source, member.type),
                0,
                kNoRecord,
                member.is_pointer ? 1 : 0,
                member.is_array ? 1 : 0,
                member.count};
  const bool is_known = !field.type.name.empty() && member.count != kComputed &&
                        member.bit_width != kComputed && member.attributes.alignment != kComputed &&
                        !member.type.ends_with("::");
  return is_known ? std::optional(field) : std::nullopt;
}

// Brings one class in line with its definition in `source`.
class ClassCompleter {
 public:
  ClassCompleter(Record& record, ClassTraits& traits, const SourceOutline& here,
                 const SourceOutline& source)
      : record_(record), traits_(traits), here_(here), source_(source) {}

  void complete() {
    const ClassOutline* compiled = outline_of(record_, here_, false);
    if (compiled == nullptr) {
      // C++ libraries have namespaces, and are the same source everywhere.
      if (!record_.in_own_file && !contains(record_.name, "::") &&
          !record_.name.starts_with("__nv_")) {
        traits_.unknown =
            record_.name +
            " is a type of the system's C library, whose layout on Windows is not known here";
      }
      return;
    }
    const ClassOutline* wanted = outline_of(record_, source_, is_for_windows());
    if (wanted == nullptr || wanted->bases != compiled->bases) {
      give_up(wanted == nullptr ? "is not defined for Windows" : "has other bases on Windows");
      return;
    }
    traits_.packing = wanted->packing;
    traits_.attributes = wanted->attributes;
    if (traits_.attributes.alignment == kComputed) traits_.attributes.alignment = record_.alignment;
    if (declares_every_member(*compiled, record_)) complete_members(*compiled, *wanted);
  }

 private:
  bool is_for_windows() const { return &source_ != &here_; }

  void give_up(std::string_view why) {
    traits_.unknown = fmt::format("{} {}", abbreviate(record_.name, 80), why);
  }

  void complete_members(const ClassOutline& compiled, const ClassOutline& wanted) {
    std::vector<Field> unused = std::move(record_.fields);
    record_.fields.clear();
    std::ranges::copy_if(unused, std::back_inserter(record_.fields),
                         [](const Field& field) { return field.role != Field::Role::member; });
    for (const MemberOutline& member : wanted.members) {
      const MemberOutline* twin =
          member.name.empty() ? nullptr : member_named(compiled, member.name);
      const auto described = std::ranges::find_if(unused, [&](const Field& field) {
        return member.name.empty() ? member.is_anonymous_class() && is_anonymous_member(field)
                                   : field.name == member.name;
      });
      const bool is_unchanged =
          twin != nullptr ? is_same_declaration(*twin, member) : member.name.empty();
      if (is_unchanged && described != unused.end()) {
        add_described(std::move(*described), member);
        unused.erase(described);
      } else if (is_unchanged && twin != nullptr) {
        continue;  // it was no data member
      } else if (const std::optional<Field> field = field_from_text(member, source_)) {
        record_.fields.push_back(*field);
        if (!member.name.empty()) traits_.members[member.name] = member.attributes;
      } else {
        give_up(member.name.empty()
                    ? "has an unnamed member that was not understood"
                    : fmt::format("declares {} for Windows with a type that is not known here",
                                  member.name));
      }
    }
  }

  bool is_same_declaration(const MemberOutline& here, const MemberOutline& there) const {
    const auto parts = [](const MemberOutline& member) {
      return std::tie(member.type, member.is_pointer, member.count, member.bit_width);
    };
    const std::string meaning = alias_in(here_, here.type);
    const std::string other_meaning = alias_in(source_, there.type);
    return parts(here) == parts(there) && (here.is_pointer || meaning == other_meaning ||
                                           meaning.empty() || other_meaning.empty());
  }

  void add_described(Field field, const MemberOutline& member) {
    TypeUse& type = field.type;
    if (!field.name.empty()) {
      LayoutAttributes& attributes = traits_.members[field.name] = member.attributes;
      // A scalar may have its alignment from a typedef; a class has its own.
      if (attributes.alignment == kComputed ||
          (attributes.alignment == 0 && !type.is_record_value())) {
        attributes.alignment = type.alignment;
      }
    }
    // Debug information says `long` also for a template argument that is written `int64_t`.
    if (is_for_windows() && type.is_scalar() && type.width == TypeUse::Width::fixed) {
      const std::string& written = traits_.written_types[field.name];
      const bool names_it = type.kind == TypeUse::Kind::enumeration || member.type == written ||
                            member.type.ends_with(" " + written);
      const std::string spelling = is_fundamental_type(member.type) ? member.type
                                   : names_it ? scalar_spelling(source_, written)
                                              : "";
      if (!spelling.empty()) type.name = spelling;
    }
    record_.fields.push_back(std::move(field));
  }

  Record& record_;
  ClassTraits& traits_;
  const SourceOutline& here_;
  const SourceOutline& source_;
};

Skeleton completed(Skeleton skeleton, const SourceOutline& here, const SourceOutline& source) {
  for (std::size_t index = 0; index < skeleton.graph.size(); ++index) {
    ClassCompleter(skeleton.graph[index], skeleton.traits[index], here, source).complete();
  }
  return skeleton;
}

}  // namespace

Skeleton as_defined_here(Skeleton skeleton, const SourceOutline& here) {
  return completed(std::move(skeleton), here, here);
}

Skeleton as_defined_for_windows(Skeleton skeleton, const SourceOutline& here,
                                const SourceOutline& windows) {
  return completed(std::move(skeleton), here, windows);
}

}  // namespace cuda_doctor

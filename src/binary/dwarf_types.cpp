#include "binary/dwarf_types.h"

#include <elfutils/libdwfl.h>

#include <algorithm>
#include <memory>
#include <unordered_map>

#include "binary/dwarf_entry.h"
#include "util/error.h"

namespace cuda_doctor {
namespace {

// cudafe++ gives this function to each kernel template, to launch it with.
constexpr std::string_view kLaunchWrapper = "__wrapper__device_stub_";

bool is_class_tag(int tag) {
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

class HostTypeReader {
 public:
  explicit HostTypeReader(std::string_view root_prefix) : root_prefix_(root_prefix) {}

  HostTypes read(Dwarf* dwarf) {
    Dwarf_Die unit;
    for (Dwarf_CU* at = nullptr;
         dwarf_get_units(dwarf, at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
      survey(DwarfEntry(unit), "");
    }
    for (std::size_t index = 0; index < classes_.size(); ++index) {
      read_fields(classes_[index], types_.graph[index]);
    }
    for (const DwarfEntry& entry : of_interest_) read_entry_of_interest(entry);
    return std::move(types_);
  }

 private:
  void survey(const DwarfEntry& parent, const std::string& scope) {
    for (const DwarfEntry& entry : parent.children()) {
      const int tag = entry.tag();
      if (tag == DW_TAG_subprogram && entry.name().starts_with(kLaunchWrapper)) {
        wrapper_scopes_[entry.id()] = scope;
      }
      if (tag == DW_TAG_namespace) {
        const std::string_view name = entry.name();
        const bool is_anonymous = name.empty() || name.starts_with("_GLOBAL__N_");
        survey(entry, fmt::format("{}{}::", scope, is_anonymous ? "(anonymous namespace)" : name));
      } else if (is_class_tag(tag)) {
        survey_class(entry, scope);
      } else if (tag == DW_TAG_typedef) {
        name_by_typedef(entry, scope);
      } else if (tag == DW_TAG_enumeration_type) {
        note_enumerators(entry, scope);
        survey(entry, scope);
      } else if (tag == DW_TAG_lexical_block) {
        survey(entry, scope);
      } else if (tag == DW_TAG_subprogram && !entry.is_declaration()) {
        of_interest_.push_back(entry);
        survey(entry, fmt::format("{}()::", entry.name()));
      } else if (((tag == DW_TAG_variable || tag == DW_TAG_enumerator) &&
                  entry.name().starts_with(root_prefix_)) ||
                 (tag == DW_TAG_variable && !entry.is_declaration() && entry.has(DW_AT_external))) {
        of_interest_.push_back(entry);
      }
    }
  }

  void note_enumerators(const DwarfEntry& entry, const std::string& scope) {
    const std::string inner =
        entry.has(DW_AT_enum_class) ? fmt::format("{}{}::", scope, entry.name()) : scope;
    for (const DwarfEntry& enumerator : entry.children()) {
      types_.enumerators[inner + std::string(enumerator.name())] =
          enumerator.number(DW_AT_const_value).value_or(0);
    }
  }

  void survey_class(const DwarfEntry& entry, const std::string& scope) {
    const std::string name = scope + std::string(entry.name().empty() ? kUnnamed : entry.name());
    if (!entry.is_declaration()) {
      index_[entry.id()] = static_cast<int>(classes_.size());
      classes_.push_back(entry);
      const int line = static_cast<int>(entry.number(DW_AT_decl_line).value_or(0));
      types_.graph.push_back({name,
                              {std::string(entry.file()), line},
                              entry.number(DW_AT_byte_size).value_or(0),
                              entry.number(DW_AT_alignment).value_or(0),
                              entry.tag() == DW_TAG_union_type});
    }
    survey(entry, name + "::");
  }

  void name_by_typedef(const DwarfEntry& entry, const std::string& scope) {
    const std::optional<DwarfEntry> target = entry.type();
    if (!target || !is_class_tag(target->tag()) || !target->name().empty()) return;
    typedef_names_.try_emplace(target->id(), scope + std::string(entry.name()));
  }

  void read_fields(const DwarfEntry& entry, Record& record) {
    if (typedef_names_.contains(entry.id())) record.name = typedef_names_[entry.id()];
    for (const DwarfEntry& child : entry.children()) {
      const int tag = child.tag();
      if (tag == DW_TAG_subprogram) note_member_function(child, entry.name(), record);
      if (tag != DW_TAG_inheritance && tag != DW_TAG_member) continue;
      if (child.is_declaration() || child.name().starts_with("_vptr")) continue;
      Field field{Field::Role::member, std::string(child.name()), type_use(child.type())};
      if (tag == DW_TAG_inheritance) {
        field.role = child.has(DW_AT_virtuality) ? Field::Role::virtual_base : Field::Role::base;
      }
      field.bit_width = child.number(DW_AT_bit_size).value_or(0);
      field.bit_offset = bit_offset_of(child, field.bit_width);
      field.position = static_cast<int>(record.fields.size());
      field.type.alignment = child.number(DW_AT_alignment).value_or(0);
      record.fields.push_back(std::move(field));
    }
    // The order in memory, which is also the order in lowered device code.
    const auto members = std::ranges::find(record.fields, Field::Role::member, &Field::role);
    std::ranges::stable_sort(record.fields.begin(), members, {}, &Field::bit_offset);
  }

  static void note_member_function(const DwarfEntry& function, std::string_view class_name,
                                   Record& record) {
    const std::string_view name = function.name();
    const bool is_destructor = name.starts_with('~');
    if (function.has(DW_AT_virtuality))
      record.virtual_functions.emplace_back(is_destructor ? "~" : name);
    const bool is_special = is_destructor || name.substr(0, name.find('<')) ==
                                                 class_name.substr(0, class_name.find('<'));
    if (is_special && !function.has(DW_AT_artificial) && !function.has(DW_AT_defaulted) &&
        !function.has(DW_AT_deleted)) {
      record.has_own_constructor = true;
    }
  }

  static std::int64_t bit_offset_of(const DwarfEntry& member, std::int64_t width) {
    if (const auto bits = member.number(DW_AT_data_bit_offset)) return *bits;
    const std::int64_t start = 8 * member.number(DW_AT_data_member_location).value_or(0);
    const auto from_top = member.number(DW_AT_bit_offset);
    if (!from_top) return start;
    return start + 8 * member.number(DW_AT_byte_size).value_or(0) - *from_top - width;
  }

  TypeUse type_use(const std::optional<DwarfEntry>& entry) {
    if (!entry) return {TypeUse::Kind::nothing, "void"};
    const int tag = entry->tag();
    if (is_class_tag(tag)) {
      const auto defined = index_.find(entry->id());
      if (defined == index_.end()) return {TypeUse::Kind::nothing, std::string(entry->name())};
      return {TypeUse::Kind::record, "", 0, defined->second};
    }
    switch (tag) {
      case DW_TAG_base_type:
      case DW_TAG_enumeration_type:
        return scalar_use(*entry);
      case DW_TAG_unspecified_type:
        return {TypeUse::Kind::nothing, "void", 0, kNoRecord, 1};
      case DW_TAG_subroutine_type:
        return {TypeUse::Kind::nothing, "function"};
      case DW_TAG_ptr_to_member_type: {
        const bool to_function = type_use(entry->type()).name == "function";
        TypeUse type{TypeUse::Kind::member_pointer, "member pointer", to_function ? 16 : 8};
        type.owner = type_use(entry->reference(DW_AT_containing_type)).record;
        return type;
      }
      default:
        return derived_use(*entry);
    }
  }

  static TypeUse scalar_use(const DwarfEntry& entry) {
    TypeUse type{TypeUse::Kind::integer, std::string(entry.name()),
                 entry.number(DW_AT_byte_size).value_or(0)};
    if (entry.number(DW_AT_encoding) == DW_ATE_float) type.kind = TypeUse::Kind::floating;
    if (entry.number(DW_AT_encoding) == DW_ATE_complex_float) type.kind = TypeUse::Kind::builtin;
    if (type.name == "long double") type.kind = TypeUse::Kind::long_double;
    if (entry.tag() == DW_TAG_enumeration_type) type.kind = TypeUse::Kind::enumeration;
    if (type.name == "wchar_t") type.width = TypeUse::Width::wide_character;
    if (type.name.empty()) type.name = "enum";
    return type;
  }

  TypeUse derived_use(const DwarfEntry& entry) {
    TypeUse type = type_use(entry.type());
    const int tag = entry.tag();
    if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
        tag == DW_TAG_rvalue_reference_type) {
      ++type.pointers;
      type.rank = 0;
      type.count = 1;
      type.is_reference = tag != DW_TAG_pointer_type;
    } else if (tag == DW_TAG_array_type) {
      for (const DwarfEntry& range : entry.children()) {
        ++type.rank;
        type.count *=
            range.number(DW_AT_count).value_or(range.number(DW_AT_upper_bound).value_or(-1) + 1);
      }
    } else if (tag == DW_TAG_typedef && type.is_scalar() && type.pointers + type.rank == 0) {
      type.name = entry.name();
      if (is_as_wide_as_pointer(type.name)) type.width = TypeUse::Width::pointer;
    }
    return type;
  }

  void add_parameters(const DwarfEntry& function, std::vector<TypeUse>& types) {
    for (const DwarfEntry& child : function.children()) {
      if (child.tag() == DW_TAG_formal_parameter) types.push_back(type_use(child.type()));
      if (child.tag() == DW_TAG_GNU_formal_parameter_pack) add_parameters(child, types);
    }
  }

  void read_entry_of_interest(const DwarfEntry& entry) {
    const std::string name(entry.name());
    if (entry.tag() == DW_TAG_enumerator) {
      types_.constants[name] = entry.number(DW_AT_const_value).value_or(-1);
    } else if (entry.tag() == DW_TAG_variable && name.starts_with(root_prefix_)) {
      std::optional<DwarfEntry> target = entry.type();
      while (target && (target->tag() == DW_TAG_pointer_type || target->tag() == DW_TAG_typedef)) {
        target = target->type();
      }
      std::vector<TypeUse>& types = types_.roots[name] = {};
      const bool is_kernel =
          target && target->tag() == DW_TAG_subroutine_type && type_use(entry.type()).pointers == 1;
      is_kernel ? add_parameters(*target, types) : types.push_back(type_use(entry.type()));
    } else if (name.starts_with(kLaunchWrapper)) {
      FunctionType& launch = types_.launched_templates.emplace_back();
      const DwarfEntry declared = entry.reference(DW_AT_specification).value_or(entry);
      launch.name = wrapper_scopes_[declared.id()] + name.substr(kLaunchWrapper.size());
      launch.file = declared.file();
      add_parameters(entry, launch.parameters);
      for (TypeUse& type : launch.parameters)
        type.pointers -= std::exchange(type.is_reference, false) ? 1 : 0;
    } else if (entry.has(DW_AT_external)) {
      const std::string_view symbol = entry.text(DW_AT_linkage_name);
      FunctionType function{symbol.empty() ? name : std::string(symbol), {type_use(entry.type())}};
      add_parameters(entry, function.parameters);
      if (entry.tag() == DW_TAG_subprogram) {
        function.file = entry.file();
        function.line = static_cast<int>(entry.number(DW_AT_decl_line).value_or(0));
      }
      types_.exported_functions.push_back(std::move(function));
    }
  }

  static constexpr std::string_view kUnnamed = "(unnamed)";

  std::string_view root_prefix_;
  HostTypes types_;
  std::vector<DwarfEntry> classes_;  // in step with the graph
  std::unordered_map<Dwarf_Off, int> index_;
  std::unordered_map<Dwarf_Off, std::string> typedef_names_;
  std::unordered_map<Dwarf_Off, std::string> wrapper_scopes_;
  std::vector<DwarfEntry> of_interest_;
};

}  // namespace

HostTypes read_host_types(const fs::path& object, std::string_view root_prefix) {
  // libdwfl, unlike plain libdw, applies an object's relocations.
  static const Dwfl_Callbacks kCallbacks = {.find_debuginfo = [](auto... /*where*/) { return -1; },
                                            .section_address = dwfl_offline_section_address};
  const std::unique_ptr<Dwfl, void (*)(Dwfl*)> session(dwfl_begin(&kCallbacks), dwfl_end);
  Dwfl_Module* module = dwfl_report_offline(session.get(), object.c_str(), object.c_str(), -1);
  if (module == nullptr) throw Error("cannot read the host object: {}", dwfl_errmsg(-1));
  dwfl_report_end(session.get(), nullptr, nullptr);
  Dwarf_Addr bias = 0;
  Dwarf* dwarf = dwfl_module_getdwarf(module, &bias);

  return dwarf == nullptr ? HostTypes() : HostTypeReader(root_prefix).read(dwarf);
}

}  // namespace cuda_doctor

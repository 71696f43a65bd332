#include "ir/debug_types.h"

#include <algorithm>

#include "layout/type_names.h"
#include "util/text.h"

namespace cuda_doctor::ir {
namespace {

constexpr int kDeepestNesting = 200;

bool is_class(const Node& node) {
  const std::string_view tag = node["tag"];
  return tag == "DW_TAG_structure_type" || tag == "DW_TAG_class_type" || tag == "DW_TAG_union_type";
}

bool has_flag(const Node& node, std::string_view flag) {
  const std::size_t at = node["flags"].find(flag);
  return at != std::string_view::npos && name_at_start(node["flags"].substr(at)) == flag;
}

TypeUse scalar_use(const Node& node) {
  TypeUse type{TypeUse::Kind::integer, node.text("name"), node.number("size") / 8};
  if (node["encoding"] == "DW_ATE_float") type.kind = TypeUse::Kind::floating;
  if (node["encoding"] == "DW_ATE_complex_float") type.kind = TypeUse::Kind::builtin;
  if (type.name == "long double") type.kind = TypeUse::Kind::long_double;
  if (node["tag"] == "DW_TAG_enumeration_type") type.kind = TypeUse::Kind::enumeration;
  if (type.name == "wchar_t") type.width = TypeUse::Width::wide_character;
  if (type.name.empty()) type.name = "enum";
  return type;
}

void note_member_function(const Node& function, const std::string& class_name, Record& record) {
  const std::string name = function.text("name");
  if (contains(function["spFlags"], "Virtual"))
    record.virtual_functions.push_back(name.starts_with('~') ? "~" : name);
  const bool is_special = name.starts_with('~') || simple_name(name) == simple_name(class_name);
  if (is_special && !has_flag(function, "DIFlagArtificial") &&
      !contains(function["spFlags"], "Deleted"))
    record.has_own_constructor = true;
}

}  // namespace

DebugTypes::DebugTypes(const Module& module) : module_(module) {
  for (const std::string_view id : module.node_order) {
    const Node& node = module.node(id);
    if (node["tag"] == "DW_TAG_enumeration_type") add_enumerators(node);
    if (node["tag"] == "DW_TAG_typedef") {
      const Node& target = module.node(node["baseType"]);
      if (is_class(target) && target["name"].empty()) typedefs_.try_emplace(&target, &node);
    }
    if (!is_class(node) || has_flag(node, "DIFlagFwdDecl")) continue;
    index_[&node] = static_cast<int>(classes_.size());
    classes_.push_back(&node);
    graph_.push_back({"", module.place_of(id), node.number("size") / 8, node.number("align") / 8,
                      node["tag"] == "DW_TAG_union_type"});
  }
  for (std::size_t index = 0; index < classes_.size(); ++index) {
    const Node* node = classes_[index];
    graph_[index].name = qualified_name(typedefs_.contains(node) ? *typedefs_[node] : *node);
    read_fields(*node, graph_[index]);
  }
}

bool DebugTypes::is_closure(int record) const {
  const Node& node = *classes_.at(record);
  return node["tag"] == "DW_TAG_class_type" && node["name"].empty() && !typedefs_.contains(&node);
}

std::string DebugTypes::qualified_name(const Node& node, int depth) const {
  if (depth > kDeepestNesting || node.kind.empty() || node.kind == "DIFile" ||
      node.kind == "DICompileUnit")
    return "";
  std::string scope = qualified_name(module_.node(node["scope"]), depth + 1);
  if (node.kind.starts_with("DILexicalBlock")) return scope;
  std::string name = node.text("name");
  if (name.empty()) name = node.kind == "DINamespace" ? "(anonymous namespace)" : "(unnamed)";
  if (node.kind == "DISubprogram") name += "()";
  return scope.empty() ? name : scope + "::" + name;
}

void DebugTypes::add_enumerators(const Node& enumeration) {
  std::string scope = qualified_name(
      has_flag(enumeration, "DIFlagEnumClass") ? enumeration : module_.node(enumeration["scope"]));
  if (!scope.empty()) scope += "::";
  for (const std::string_view id : module_.node(enumeration["elements"]).items) {
    const Node& enumerator = module_.node(id);
    enumerators_[scope + enumerator.text("name")] = enumerator.number("value");
  }
}

void DebugTypes::read_fields(const Node& node, Record& record) const {
  for (const std::string_view id : module_.node(node["elements"]).items) {
    const Node& part = module_.node(id);
    if (part.kind == "DISubprogram") note_member_function(part, node.text("name"), record);
    const bool is_base = part["tag"] == "DW_TAG_inheritance";
    if (!is_base && (part["tag"] != "DW_TAG_member" || has_flag(part, "DIFlagStaticMember")))
      continue;
    Field field{Field::Role::member, part.text("name"), use_of(part["baseType"]),
                part.number("offset")};
    if (field.name.starts_with("_vptr")) continue;
    if (field.name == "__this") field.name = "this";
    if (has_flag(part, "DIFlagBitField")) field.bit_width = part.number("size");
    field.position = static_cast<int>(record.fields.size());
    field.type.alignment = part.number("align") / 8;
    if (is_base) field.role = Field::Role::base;
    if (is_base && has_flag(part, "DIFlagVirtual")) {
      field.role = Field::Role::virtual_base;
      field.bit_offset = 0;  // it says where the offset is stored
    }
    record.fields.push_back(std::move(field));
  }
  const auto members = std::ranges::find(record.fields, Field::Role::member, &Field::role);
  std::ranges::stable_sort(record.fields.begin(), members, {}, &Field::bit_offset);
}

TypeUse DebugTypes::use_of(std::string_view id, int depth) const {
  const Node& node = module_.node(id);
  const std::string_view tag = node["tag"];
  if (node.kind.empty() || depth > kDeepestNesting) return {TypeUse::Kind::nothing, "void"};
  if (node.kind == "DISubroutineType") return {TypeUse::Kind::nothing, "function"};
  if (tag == "DW_TAG_unspecified_type") return {TypeUse::Kind::nothing, "void", 0, kNoRecord, 1};
  if (node.kind == "DIBasicType" || tag == "DW_TAG_enumeration_type") return scalar_use(node);
  if (tag == "DW_TAG_ptr_to_member_type") {
    TypeUse type{TypeUse::Kind::member_pointer, "member pointer", node.number("size") / 8};
    type.owner = use_of(node["extraData"], depth + 1).record;
    return type;
  }
  if (is_class(node)) {
    const auto defined = index_.find(&node);
    if (defined == index_.end()) return {TypeUse::Kind::nothing, node.text("name")};
    return {TypeUse::Kind::record, "", 0, defined->second};
  }
  TypeUse type = use_of(node["baseType"], depth + 1);
  if (tag == "DW_TAG_pointer_type" || tag.ends_with("reference_type")) {
    ++type.pointers;
    type.rank = 0;
    type.count = 1;
    type.is_reference = tag != "DW_TAG_pointer_type";
  } else if (tag == "DW_TAG_array_type") {
    for (const std::string_view range : module_.node(node["elements"]).items) {
      ++type.rank;
      type.count *= std::max<std::int64_t>(0, module_.node(range).number("count"));
    }
  } else if (tag == "DW_TAG_typedef" && type.is_scalar() && type.pointers + type.rank == 0) {
    type.name = node.text("name");
    if (is_as_wide_as_pointer(type.name)) type.width = TypeUse::Width::pointer;
  }
  return type;
}

std::vector<TypeUse> DebugTypes::signature_of(const Global& function) const {
  std::vector<TypeUse> types;
  const Node& type = module_.node(module_.node(function.debug)["type"]);
  for (const std::string_view id : module_.node(type["types"]).items) types.push_back(use_of(id));
  return types;
}

const Node& DebugTypes::description_of(const Global& variable) const {
  return module_.node(module_.node(variable.debug)["var"]);
}

}  // namespace cuda_doctor::ir

#pragma once

#include "binary/type_graph.h"
#include "ir/module.h"

namespace cuda_doctor::ir {

// The types in a module's debug information, named as read_host_types() names an object's.
class DebugTypes {
 public:
  // `module` must outlive this.
  explicit DebugTypes(const Module& module);

  const TypeGraph& graph() const { return graph_; }
  const Enumerators& enumerators() const { return enumerators_; }
  bool is_closure(int record) const;

  TypeUse use_of(std::string_view id, int depth = 0) const;
  // The result comes first. Empty for a function that is not described.
  std::vector<TypeUse> signature_of(const Global& function) const;
  // Its DIGlobalVariable.
  const Node& description_of(const Global& variable) const;
  // Of a class, a namespace, a function or a variable.
  std::string qualified_name(const Node& node, int depth = 0) const;

 private:
  void add_enumerators(const Node& enumeration);
  void read_fields(const Node& node, Record& record) const;

  const Module& module_;
  TypeGraph graph_;
  std::vector<const Node*> classes_;  // in step with the graph
  std::unordered_map<const Node*, int> index_;
  std::unordered_map<const Node*, const Node*> typedefs_;  // of classes without a name
  Enumerators enumerators_;
};

}  // namespace cuda_doctor::ir

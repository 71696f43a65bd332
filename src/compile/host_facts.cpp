#include "compile/host_facts.h"

#include "binary/dwarf_types.h"
#include "layout/host_questions.h"
#include "layout/members.h"
#include "layout/type_key.h"
#include "layout/type_names.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// A local or unnamed class is its file's own, and a library's internals are judged through the
// classes that hold them.
bool can_be_shared(const TypeGraph& graph, const Record& record) {
  constexpr std::size_t kLongestLibraryName = 120;
  const std::string& name = record.name;
  const bool is_internal = is_library_name(name, record.in_own_file) &&
                           (name.size() > kLongestLibraryName || name.starts_with('_') ||
                            contains(name.substr(0, name.find('<')), "::_"));
  return !is_internal && !contains(name, "()::") && !contains(name, "(anonymous") &&
         !contains(name, "(unnamed)") && !contains(name, "<lambda") &&
         !contains(name, "(lambda at") && !is_empty_record(graph, record);
}

// By index in the graph; empty for a class that cannot be shared.
using Identities = std::vector<std::string>;

Identities identities_of(const HostTypes& types) {
  const TypeGraph& graph = types.graph;
  Identities identities(graph.size());
  std::map<std::string, std::string> name_by_key;
  for (std::size_t index = 0; index < graph.size(); ++index) {
    const std::string& name = graph[index].name;
    if (!can_be_shared(graph, graph[index])) continue;
    const std::string key = type_key(name, types.enumerators);
    // Two instances can differ in nothing but the type of an `auto` argument.
    const bool is_unique = !key.empty() && name_by_key.try_emplace(key, name).first->second == name;
    identities[index] = is_unique ? key : bounded_name(name);
  }
  return identities;
}

void add_related_names(const TypeGraph& graph, const Identities& identities, const Record& record,
                       HostRecord& fact) {
  for (const Field& field : record.fields) {
    if (field.type.record == kNoRecord) continue;
    const Record& related = graph[field.type.record];
    if (const std::string& identity = identities[field.type.record]; !identity.empty()) {
      (field.type.pointers > 0 ? fact.points_to : fact.holds).push_back(identity);
    } else if (field.type.pointers == 0 && contains(related.name, "(unnamed)")) {
      add_related_names(graph, identities, related, fact);
    }
  }
}

}  // namespace

std::string_view debug_information_witness() {
  return "\nstatic struct __cuda_doctor_witness_type { int member; } __cuda_doctor_witness "
         "__attribute__((used));\n";
}

HostObject read_host_object(const fs::path& object, SourcePaths& paths) {
  HostObject host{read_host_types(object, HostQuestions::kPrefix), read_object_symbols(object)};
  const auto witness = host.types.roots.find("__cuda_doctor_witness");
  if (witness == host.types.roots.end() || witness->second.at(0).record == kNoRecord) {
    throw Error(
        "the host compiler wrote no debug information on its types, although it was given -g");
  }
  paths.mark_own(host.types.graph);
  for (FunctionType& launch : host.types.launched_templates)
    launch.in_own_file = paths.is_own(launch.file);
  return host;
}

HostFacts host_facts_of(const HostObject& object, SourcePaths& paths) {
  const auto& [types, symbols] = object;
  const Identities identities = identities_of(types);
  HostFacts facts;
  for (std::size_t index = 0; index < types.graph.size(); ++index) {
    const Record& record = types.graph[index];
    if (identities[index].empty()) continue;
    HostRecord fact{bounded_name(record.name),
                    {paths.real(record.location.file), record.location.line},
                    layout_of(types.graph, record)};
    if (identities[index] != fact.name) fact.key = identities[index];
    fact.is_library = is_library_name(record.name, record.in_own_file);
    add_related_names(types.graph, identities, record, fact);
    facts.records.push_back(std::move(fact));
  }
  std::ranges::copy_if(
      symbols.undefined, std::back_inserter(facts.undefined_symbols),
      [](const std::string& symbol) { return !symbol.starts_with(HostQuestions::kPrefix); });
  for (const FunctionType& function : types.exported_functions) {
    if (!symbols.defined.contains(function.name)) continue;
    ExportedFunction exported{function.name};
    for (const TypeUse& type : function.parameters) {
      if (type.record != kNoRecord && !identities[type.record].empty())
        exported.types.push_back(identities[type.record]);
    }
    facts.functions.push_back(std::move(exported));
  }
  return facts;
}

}  // namespace cuda_doctor

#include "compile/host_facts.h"

#include "binary/object_symbols.h"
#include "layout/members.h"
#include "layout/type_names.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// A local or unnamed class is its file's own, and a library's internals are judged through the
// classes that hold them.
bool can_be_shared(const TypeGraph& graph, const Record& record) {
  constexpr std::size_t kLongestLibraryName = 120;
  const std::string& name = record.name;
  const bool is_internal =
      is_library_name(name) && (name.size() > kLongestLibraryName || name.starts_with('_') ||
                                contains(name.substr(0, name.find('<')), "::_"));
  return !is_internal && !contains(name, "()::") && !contains(name, "(anonymous") &&
         !contains(name, "(unnamed)") && !contains(name, "<lambda") &&
         !is_empty_record(graph, record);
}

void add_related_names(const TypeGraph& graph, const Record& record, HostRecord& fact) {
  for (const Field& field : record.fields) {
    if (field.type.record == kNoRecord) continue;
    const Record& related = graph[field.type.record];
    if (can_be_shared(graph, related)) {
      (field.type.pointers > 0 ? fact.points_to : fact.holds).push_back(bounded_name(related.name));
    } else if (field.type.pointers == 0 && contains(related.name, "(unnamed)")) {
      add_related_names(graph, related, fact);
    }
  }
}

}  // namespace

std::string RealPaths::of(const std::string& spelled) {
  const auto [known, is_new] = known_.try_emplace(spelled);
  std::error_code ignored;
  if (is_new && !spelled.empty())
    known->second = fs::weakly_canonical(directory_ / spelled, ignored);
  return known->second;
}

HostFacts host_facts_of(const HostTypes& types, const fs::path& object, RealPaths& paths) {
  HostFacts facts;
  for (const Record& record : types.graph) {
    if (!can_be_shared(types.graph, record)) continue;
    HostRecord fact{bounded_name(record.name),
                    {paths.of(record.location.file), record.location.line},
                    layout_of(types.graph, record)};
    add_related_names(types.graph, record, fact);
    facts.records.push_back(std::move(fact));
  }
  const ObjectSymbols symbols = read_object_symbols(object);
  facts.undefined_symbols.assign(symbols.undefined.begin(), symbols.undefined.end());
  for (const FunctionType& function : types.exported_functions) {
    if (!symbols.defined.contains(function.name)) continue;
    ExportedFunction exported{function.name};
    for (const TypeUse& type : function.parameters) {
      if (type.record != kNoRecord)
        exported.types.push_back(bounded_name(types.graph[type.record].name));
    }
    facts.functions.push_back(std::move(exported));
  }
  return facts;
}

}  // namespace cuda_doctor

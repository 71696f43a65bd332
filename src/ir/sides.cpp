#include "ir/sides.h"

#include "ir/casts.h"
#include "layout/tokens.h"
#include "util/text.h"

namespace cuda_doctor::ir {
namespace {

std::vector<TypeUse> parameters_of(const DebugTypes& types, const Global& function) {
  std::vector<TypeUse> signature = types.signature_of(function);
  if (!signature.empty()) signature.erase(signature.begin());
  return signature;
}

std::set<std::string_view> kernels_of(const Module& module) {
  std::set<std::string_view> kernels;
  for (const std::string_view id : module.node("!nvvm.annotations").items) {
    const Pieces& items = module.node(id).items;
    if (items.size() > 1 && items[1] == "!\"kernel\"")
      kernels.insert(name_at_start(value_of(items[0])));
  }
  for (const auto& [name, global] : module.globals) {
    if (contains(global.head, " ptx_kernel ")) kernels.insert(name);
  }
  return kernels;
}

// The front end names the address of a member after it, and adds a number to a name that is taken.
void add_addressed_members(const Module& module, LoweredSource& source) {
  for (const std::string_view line : split_lines(module.text)) {
    if (!contains(line, " = getelementptr ")) continue;
    for (std::string_view name = name_at_start(trim(line)); !name.empty(); name.remove_suffix(1)) {
      source.used_members.emplace(name);
      if (!integer_of(name.substr(name.size() - 1))) break;
    }
  }
}

// No instruction gives the address of a bit-field, a union's member, or a part of a variable. For
// those it counts that any code names them.
void add_named_members(std::string_view text, LoweredSource& source) {
  std::set<std::string_view> hidden;
  std::set<int> in_variables;
  std::vector<TypeUse> open;
  for (const auto& [name, type] : source.variables) open.push_back(type);
  while (!open.empty()) {
    const TypeUse type = std::move(open.back());
    open.pop_back();
    if (!type.is_record_value() || !in_variables.insert(type.record).second) continue;
    for (const Field& field : source.graph[type.record].fields) open.push_back(field.type);
  }
  for (int index = 0; index < std::ssize(source.graph); ++index) {
    const Record& record = source.graph[index];
    for (const Field& field : record.fields) {
      if (record.is_union || field.bit_width > 0 || in_variables.contains(index))
        hidden.insert(field.name);
    }
  }
  Lexer lexer(text);
  for (bool selects = false; const std::optional<Token> token = lexer.next();) {
    if (selects && hidden.contains(token->text)) source.used_members.emplace(token->text);
    selects = *token == "." || *token == "->";
  }
}

}  // namespace

DeviceSide device_side_of(const Module& module, std::string_view source) {
  const DebugTypes types(module);
  DeviceSide side{
      {.graph = types.graph(), .casts = find_casts(module, types), .is_laid_out = true}};
  LoweredSource& code = side.lowered;
  for (int record = 0; record < std::ssize(code.graph); ++record) {
    code.structs.push_back({.tag = code.graph[record].name,
                            .is_defined = true,
                            .is_closure = types.is_closure(record)});
  }
  const std::set<std::string_view> kernels = kernels_of(module);
  for (const auto& [name, global] : module.globals) {
    if (!global.is_defined) continue;
    if (kernels.contains(name)) {
      side.stub.kernels.push_back({std::string(name)});
      if (!global.debug.empty()) code.kernels.emplace(name, parameters_of(types, global));
    } else if (const Node& variable = types.description_of(global);
               !variable.kind.empty() && !contains(global.head, "addrspace(3)")) {
      side.stub.variables.push_back({std::string(name), types.qualified_name(variable)});
      code.variables.emplace(name, types.use_of(variable["type"]));
    }
  }
  add_addressed_members(module, code);
  add_named_members(source, code);
  return side;
}

std::map<std::string_view, std::string_view> registered_names(const Module& module) {
  std::map<std::string_view, std::string_view> names;
  const auto registrar = module.globals.find("__cuda_register_globals");
  if (registrar == module.globals.end()) return names;
  for (const std::string_view line : split_lines(registrar->second.body)) {
    // The callee, the host's symbol, and a string.
    const Pieces named = globals_in(line);
    if (named.size() > 2 && module.globals.contains(named[1]) &&
        module.globals.contains(named[2])) {
      const std::string_view name = quoted_in(module.globals.at(named[2]).head);
      names[named[1]] = name.substr(0, name.find('\\'));
    }
  }
  return names;
}

HostTypes host_types_of(const Module& module, const DebugTypes& types) {
  HostTypes host{.graph = types.graph(), .enumerators = types.enumerators()};
  std::set<std::string>& kernels = host.registered_kernels.emplace();
  for (const auto& [symbol, device_name] : registered_names(module)) {
    const Global& global = module.globals.at(symbol);
    if (global.is_function) kernels.emplace(device_name);
    if (global.debug.empty()) continue;
    std::vector<TypeUse>& root = host.roots[HostQuestions::root_name(device_name)];
    if (global.is_function) {
      root = parameters_of(types, global);
    } else {
      ++root.emplace_back(types.use_of(types.description_of(global)["type"])).pointers;
    }
  }
  for (const auto& [name, global] : module.globals) {
    if (global.debug.empty() || !global.is_defined) continue;
    const bool is_root = name.starts_with(HostQuestions::kPrefix);
    if (global.is_internal && !is_root) continue;
    if (global.is_function) {
      const Location head = module.place_of(global.debug);
      host.exported_functions.push_back({.name = std::string(name),
                                         .parameters = types.signature_of(global),
                                         .file = head.file,
                                         .line = head.line});
    } else if (const TypeUse type = types.use_of(types.description_of(global)["type"]); is_root) {
      host.roots[std::string(name)] = {type};
    } else {
      host.exported_functions.push_back({std::string(name), {type}});
    }
  }
  return host;
}

ObjectSymbols symbols_of(const Module& module) {
  ObjectSymbols symbols;
  for (const auto& [name, global] : module.globals) {
    if (name.starts_with("llvm.")) continue;
    if (global.is_strong) symbols.defined.emplace(name);
    if (!global.is_defined) symbols.undefined.emplace(name);
  }
  return symbols;
}

}  // namespace cuda_doctor::ir

#include "layout/kernel_signatures.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <set>

#include "layout/captures.h"
#include "layout/host_questions.h"
#include "layout/type_key.h"
#include "layout/type_names.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// Equal for a kernel and the wrapper that launches it, which takes each parameter by reference.
// With `loosely`, lambdas count by their number alone and other classes not at all.
std::string signature_key(const TypeGraph& graph, const std::vector<TypeUse>& parameters,
                          bool loosely) {
  std::string key;
  for (const TypeUse& type : parameters) {
    if (type.record == kNoRecord) {
      key += fmt::format("{},", type.is_scalar() ? type.size : 0);
    } else {
      key += fmt::format("#{},", loosely ? lambda_number(graph[type.record].name) : type.record);
    }
  }
  return key;
}

// `ns::fill<int, 4>` in one form for both sides; empty if its arguments are more than plain names
// and numbers, which the host's compiler and the demangler may spell apart.
std::string plain_instance(std::string name, const Enumerators& enumerators) {
  static const RE2 kPlain(R"([\w:]+<(?:[\w:, *-]|\([\w: ]+\)-?\d)*>)", RE2::Latin1);
  name = replace_all(name, "(anonymous namespace)::", "");
  if (!RE2::FullMatch(name, kPlain) || contains(name, "_INTERNAL_") ||
      contains(name, "_GLOBAL__N") || contains(name, "__nv_dl"))
    return "";
  return canonical_type(name, enumerators);
}

// The instances that device code has of each template, or none if any is not plain.
std::map<std::string, std::set<std::string>> plain_instances(const Stub& stub) {
  static const RE2 kInstance(R"(void (.*?>)\(.*)", RE2::Latin1);
  std::map<std::string, std::set<std::string>> instances;
  for (const Registration& kernel : stub.kernels) {
    std::string name;
    if (RE2::FullMatch(demangle(kernel.device_name), kInstance, &name))
      instances[simple_name(name)].insert(plain_instance(name, {}));
  }
  std::erase_if(instances, [](const auto& entry) { return entry.second.contains(""); });
  return instances;
}

}  // namespace

KernelSignatures match_kernel_signatures(const HostTypes& host, const Stub& stub) {
  std::set<std::string> launched;
  for (const FunctionType& launch : host.launched_templates) {
    launched.insert(signature_key(host.graph, launch.parameters, false));
  }
  KernelSignatures signatures;
  std::set<std::string> compiled;
  std::multimap<std::string, std::string> never_launched;
  for (const Registration& kernel : stub.kernels) {
    const auto root = host.roots.find(HostQuestions::root_name(kernel.device_name));
    if (root == host.roots.end()) continue;
    signatures.by_device_name[kernel.device_name] = &root->second;
    const std::string key = signature_key(host.graph, root->second, false);
    compiled.insert(key);
    if (launched.contains(key) || !contains(kernel.host_expression, "__nv_dl_")) continue;
    never_launched.emplace(simple_name(function_label(kernel.device_name)) +
                               signature_key(host.graph, root->second, true),
                           kernel.device_name);
  }
  std::set<std::string> absent = host.registered_kernels.value_or(std::set<std::string>());
  for (const Registration& kernel : stub.kernels) absent.erase(kernel.device_name);
  for (const std::string& kernel : absent) signatures.host_only.push_back(function_label(kernel));
  const auto instances = plain_instances(stub);
  for (const FunctionType& launch : host.launched_templates) {
    if (compiled.contains(signature_key(host.graph, launch.parameters, false))) {
      // Instances with the same parameters can still differ in a number.
      const auto known =
          launch.in_own_file ? instances.find(simple_name(launch.name)) : instances.end();
      const std::string instance =
          known == instances.end() ? "" : plain_instance(launch.name, host.enumerators);
      if (!instance.empty() && !known->second.contains(instance))
        signatures.host_only.push_back(function_label(launch.name));
      continue;
    }
    const std::string key =
        simple_name(launch.name) + signature_key(host.graph, launch.parameters, true);
    if (never_launched.count(key) == 1) {
      signatures.by_device_name[never_launched.find(key)->second] = &launch.parameters;
    } else if (!is_library_name(launch.name, launch.in_own_file)) {
      // gcc also instantiates Thrust's and CUB's kernels for calls in templates that nothing uses.
      signatures.host_only.push_back(function_label(launch.name));
    }
  }
  return signatures;
}

}  // namespace cuda_doctor

#include "layout/kernel_signatures.h"

#include <fmt/format.h>

#include <set>

#include "layout/captures.h"
#include "layout/host_questions.h"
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
  for (const FunctionType& launch : host.launched_templates) {
    if (compiled.contains(signature_key(host.graph, launch.parameters, false))) continue;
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

#include "project/shard_origin.h"

#include <fmt/ranges.h>
#include <re2/re2.h>

#include <set>

#include "compile/unit_json.h"
#include "exec/process.h"
#include "project/shard_sources.h"
#include "util/hash.h"
#include "util/version.h"

namespace cuda_doctor {
namespace {

std::string hash_of_commands(const std::vector<DatabaseEntry>& entries, PortablePaths& paths) {
  // CMake names an object after the whole path of a source that lies outside the project.
  static const RE2 kNamesOutput("-o|-MF|-MT|-MQ");
  std::string text;
  for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) {
    text += paths.without_paths(environment_variable(name), "/") + '\n';
  }
  for (const DatabaseEntry& entry : entries) {
    CompileCommand command = entry.command;
    command.arguments[0] = fs::path(command.arguments[0]).filename();
    for (std::size_t i = 1; i < command.arguments.size(); ++i) {
      if (RE2::FullMatch(command.arguments[i - 1], kNamesOutput)) command.arguments[i].clear();
    }
    Json fields = command;
    fields["directory"] = paths.key_of(command.directory);
    fields["file"] = paths.key_of(command.file);
    fields["target"] = entry.target.empty() ? "" : paths.key_of(entry.target);
    const Json leaves = fields.flatten();
    for (const auto& leaf : leaves.items()) {
      if (!leaf.value().is_string()) continue;
      const auto& value = leaf.value().get_ref<const std::string&>();
      text += fmt::format("{}={}\n", leaf.key(), paths.without_paths(value, command.directory));
    }
  }
  return hash_of(text);
}

// Each once, in the order of the commands: the programs that they run, and nvcc's host compilers.
std::vector<std::string> compilers_of(const std::vector<DatabaseEntry>& entries) {
  static const RE2 kHostCompiler("\n(?:-ccbin|--compiler-bindir)[\n=]([^\n]+)", RE2::Latin1);
  std::vector<std::string> compilers;
  const auto add = [&](const std::string& program) {
    if (std::ranges::count(compilers, program) == 0) compilers.push_back(program);
  };
  for (const DatabaseEntry& entry : entries) {
    if (!entry.problem.empty()) continue;
    add(entry.command.arguments[0]);
    if (entry.dialect() == Dialect::host) continue;
    std::string host = "gcc";
    RE2::PartialMatch(fmt::to_string(fmt::join(entry.command.arguments, "\n")), kHostCompiler,
                      &host);
    add(host.find('/') == std::string::npos ? host
                                            : (fs::path(entry.command.directory) / host).string());
  }
  return compilers;
}

// All of nvcc's version counts. Of a host compiler's, the first number does.
std::map<std::string, std::string> versions_of(const std::vector<std::string>& compilers) {
  static const RE2 kOfNvcc(R"(release [\d.]+, V([\d.]+))", RE2::Latin1);
  static const RE2 kOfHost(R"((?:\) |version )(\d+)\.\d)", RE2::Latin1);
  std::map<std::string, std::string> versions = {{"cuda-doctor", std::string(tool_version())}};
  std::map<std::string, int> namesakes;
  for (const std::string& compiler : compilers) {
    std::string name = fs::path(compiler).filename();
    if (const int number = ++namesakes[name]; number > 1) name += fmt::format(" no. {}", number);
    const ProcessResult result = run_process({{compiler, "--version"}});
    std::string version;
    if (result.succeeded() && (RE2::PartialMatch(result.output, kOfNvcc, &version) ||
                               RE2::PartialMatch(result.output, kOfHost, &version))) {
      versions[name] = version;
    }
  }
  return versions;
}

}  // namespace

Shard shard_origin(const ShardSplit& split, PortablePaths& paths,
                   const std::vector<std::string>& files_read) {
  std::string names;
  for (const DatabaseEntry& entry : split.all_entries) names += paths.key_of(entry.command.file);
  Shard shard{.index = split.index,
              .count = split.count,
              .project = hash_of(names),
              .flags = hash_of_commands(split.all_entries, paths),
              .versions = versions_of(compilers_of(split.all_entries))};
  // Two files have one key only where neither lies in a folder of the project.
  std::map<std::string, Shard::File> files;
  for (const auto& [file, content] : hash_sources(split.all_entries, paths, files_read)) {
    const std::string key = paths.key_of(file);
    const auto [known, is_new] = files.emplace(key, Shard::File{key, display_path(file), content});
    if (!is_new) known->second.content.clear();
  }
  for (auto& [key, file] : files) shard.files.push_back(std::move(file));
  return shard;
}

}  // namespace cuda_doctor

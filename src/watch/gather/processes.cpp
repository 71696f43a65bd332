#include "watch/gather/processes.h"

#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "exec/inputs.h"
#include "util/error.h"
#include "util/text.h"
#include "watch/rules/commands.h"

namespace cuda_doctor::watch {
namespace {

fs::path proc_file(pid_t id, const char* name) {
  return fmt::format("/proc/{}/{}", id, name);
}

// Empty strings count.
Words strings_in(const fs::path& file) {
  Words strings;
  std::istringstream bytes(read_file(file));
  for (std::string text; std::getline(bytes, text, '\0');) strings.push_back(text);
  return strings;
}

Variables variables_of(pid_t id) {
  Variables variables;
  for (const std::string& entry : strings_in(proc_file(id, "environ"))) {
    const std::size_t equals = entry.find('=');
    if (equals != std::string::npos)
      variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  return variables;
}

std::string program_path(const Process& process, const CompileCommand& command) {
  const std::string& name = process.arguments[0];
  if (role_of(name) == Role::none) return process.executable;
  if (contains(name, "/") || process.is_script) return fs::path(command.directory) / name;
  for (const std::string& folder : split(command.variable("PATH"), ':')) {
    fs::path candidate = fs::path(command.directory) / folder / name;
    if (std::error_code missing; fs::equivalent(candidate, process.executable, missing))
      return candidate;
  }
  return process.executable;
}

}  // namespace

std::optional<Process> read_process(pid_t id) {
  try {
    Process process{fs::read_symlink(proc_file(id, "exe")), strings_in(proc_file(id, "cmdline"))};
    Words& words = process.arguments;
    if (words.empty()) return std::nullopt;
    // The kernel names a process after its script, which follows the interpreter and one option.
    constexpr std::size_t kLongestName = 15;
    const std::string name(trim(read_file(proc_file(id, "comm"))));
    const auto last = words.begin() + std::min<std::ptrdiff_t>(3, std::ssize(words));
    const auto script = std::find_if(words.begin(), last, [&](const std::string& word) {
      return fs::path(word).filename().string().substr(0, kLongestName) == name;
    });
    process.is_script = script != words.begin() && script != last;
    if (process.is_script) words.erase(words.begin(), script);
    return process;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

CompileCommand command_of(pid_t id, const Process& process) {
  CompileCommand command{.directory = fs::read_symlink(proc_file(id, "cwd")),
                         .arguments = process.arguments};
  Variables variables = variables_of(id);
  for (const char* name : kCompilerVariables) {
    if (variables[name] != environment_variable(name)) command.environment[name] = variables[name];
  }
  command.arguments[0] = program_path(process, command);
  return command;
}

bool shares_our_files(pid_t id) {
  std::error_code unknown;
  if (fs::read_symlink(proc_file(id, "ns/mnt"), unknown) ==
          fs::read_symlink("/proc/self/ns/mnt", unknown) &&
      fs::read_symlink(proc_file(id, "root"), unknown) == "/")
    return true;
  // A sandbox may still show the same files.
  return std::ranges::all_of(std::array{"exe", "cwd"}, [&](const char* name) {
    std::error_code missing;
    const fs::path link = proc_file(id, name);
    return fs::equivalent(link, fs::read_symlink(link, missing), missing);
  });
}

pid_t parent_of(pid_t id) {
  try {
    // The name before these fields may hold anything.
    const std::string status = read_file(proc_file(id, "stat"));
    std::istringstream fields(status.substr(status.rfind(')') + 1));
    char state = 0;
    pid_t parent = 0;
    fields >> state >> parent;
    return parent;
  } catch (const Error&) {
    return 0;
  }
}

std::vector<pid_t> descendants_in_group(pid_t root) {
  std::vector<pid_t> found;
  std::error_code error;
  for (fs::directory_iterator entry("/proc", error), end; !error && entry != end;
       entry.increment(error)) {
    const pid_t id = std::atoi(entry->path().filename().c_str());
    if (id <= 0 || id == root || getpgid(id) != getpgrp()) continue;
    pid_t above = id;
    while (above > 1 && above != root) above = parent_of(above);
    if (above == root) found.push_back(id);
  }
  return found;
}

}  // namespace cuda_doctor::watch

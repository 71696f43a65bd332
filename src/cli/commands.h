#pragma once

#include <CLI/CLI.hpp>

#include <functional>
#include <string>
#include <vector>

namespace cuda_doctor {

// Runs a parsed command and returns the exit code.
using CommandRunner = std::function<int()>;

// Each declares its options on `command`.
CommandRunner define_build(CLI::App& command, const std::vector<std::string>& build_command);
CommandRunner define_check(CLI::App& command, const std::vector<std::string>& compiler_flags);
CommandRunner define_env(CLI::App& command);
CommandRunner define_explain(CLI::App& command);
CommandRunner define_generate(CLI::App& command);
CommandRunner define_inspect(CLI::App& command);
CommandRunner define_report(CLI::App& command);
CommandRunner define_rules(CLI::App& command);

}  // namespace cuda_doctor

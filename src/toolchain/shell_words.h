#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cuda_doctor {

using VariableLookup = std::function<std::string(const std::string& name)>;

struct ShellLine {
  // Simple commands, as `&&`, `;` or `|` part them. Redirections are left out.
  std::vector<std::vector<std::string>> commands;
  bool needs_shell = false;  // it substitutes a command, or a quote is left open
};

// Splits as a POSIX shell does, and runs nothing. With no `lookup`, `$NAME` stays as it is.
ShellLine split_shell_line(std::string_view line, const VariableLookup& lookup = {});

// The words of a response file. nvcc takes a single quote as an ordinary character; gcc does not.
std::vector<std::string> split_response_file(std::string_view text, bool single_quotes_group);

}  // namespace cuda_doctor

#include "project/command_secrets.h"

#include <set>

#include <fmt/format.h>

namespace cuda_doctor {

KnownSecrets secrets_of_commands(const std::vector<DatabaseEntry>& entries) {
  KnownSecrets secrets;
  // A project's commands repeat the same few flags.
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const DatabaseEntry& entry : entries) {
    for (const auto& [name, value] : entry.command.environment) {
      secrets.learn_from_arguments({fmt::format("{}={}", name, value)});
    }
    secrets.learn_from_arguments(entry.command.launcher);
    const std::vector<std::string>& words = entry.command.arguments;
    for (std::size_t i = 1; i < words.size(); ++i) {
      if (!seen.emplace(words[i - 1], words[i]).second) continue;
      secrets.learn_from_arguments({words[i - 1], words[i]});
    }
  }
  return secrets;
}

}  // namespace cuda_doctor
